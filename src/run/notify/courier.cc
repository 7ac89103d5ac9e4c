#include "run/notify/courier.h"

#include <fmt/format.h>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <set>
#include <utility>

namespace lakepact::notify {

struct Courier::Shared {
  using Lock = std::unique_lock<std::mutex>;

  static constexpr size_t kMostWaiting = 256;
  static constexpr int kMostAttempts = 6;

  void Warn(const std::string& reason) {
    if (told.insert(reason).second)
      warnings.push_back(fmt::format("{} was not delivered: {}", subject, reason));
  }

  Delivery Attempt(const std::string& message, Lock& lock) const {
    lock.unlock();
    Delivery delivery;
    try {
      delivery = transport(message, abandoned);
    } catch (const std::exception&) {
      delivery.failure = "it could not be sent";
    }
    lock.lock();
    return delivery;
  }

  // The pauses grow from a tenth of a second to 25 seconds.
  Delivery Deliver(const std::string& message, Lock& lock) {
    std::chrono::milliseconds pause(100);
    for (int attempt = 1;; ++attempt, pause *= 4) {
      Delivery delivery = Attempt(message, lock);
      if (!delivery.is_transient || attempt == kMostAttempts) return delivery;
      if (changed.wait_for(lock, pause, [&] { return abandoned || (is_closed && attempt > 1); }))
        return delivery;
    }
  }

  void Work() {
    Lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return is_closed || !waiting.empty(); });
      if (abandoned || waiting.empty()) break;
      const std::string message = std::move(waiting.front());
      waiting.pop_front();
      const Delivery delivery = Deliver(message, lock);
      if (delivery.failure.empty()) {
        told.clear();
      } else if (!abandoned) {
        Warn(delivery.failure);
      }
    }
    is_working = false;
    changed.notify_all();
  }

  std::string subject;
  Transport transport;
  std::atomic<bool> abandoned = false;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> waiting;
  bool is_working = false;
  bool is_closed = false;
  std::vector<std::string> warnings;
  std::set<std::string> told;
};

Courier::Courier(std::string subject, Transport transport) : shared_(std::make_shared<Shared>()) {
  shared_->subject = std::move(subject);
  shared_->transport = std::move(transport);
}

// A request ends within a second once it is abandoned. Only a disk that hangs keeps the thread.
Courier::~Courier() {
  if (!thread_.joinable()) return;
  Close();
  Await(Clock::now());
  Shared::Lock lock(shared_->mutex);
  const bool has_ended = shared_->changed.wait_for(lock, std::chrono::seconds(3),
                                                   [&] { return !shared_->is_working; });
  lock.unlock();
  has_ended ? thread_.join() : thread_.detach();
}

void Courier::Post(std::string message) {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->is_closed) return;
  if (!thread_.joinable()) {
    thread_ = std::thread([shared = shared_] { shared->Work(); });
    shared_->is_working = true;
  }
  if (shared_->waiting.size() == Shared::kMostWaiting) {
    shared_->waiting.pop_front();
    shared_->Warn("too many were waiting");
  }
  shared_->waiting.push_back(std::move(message));
  shared_->changed.notify_all();
}

void Courier::Close() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_closed = true;
  shared_->changed.notify_all();
}

void Courier::Await(Clock::time_point deadline) {
  Shared::Lock lock(shared_->mutex);
  if (shared_->changed.wait_until(lock, deadline, [&] { return !shared_->is_working; })) return;
  shared_->abandoned = true;
  shared_->Warn("no answer came in time");
  shared_->changed.notify_all();
}

bool Courier::is_failing() const {
  const std::lock_guard lock(shared_->mutex);
  return !shared_->told.empty();
}

std::vector<std::string> Courier::TakeWarnings() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->warnings, {});
}

}  // namespace lakepact::notify
