#include "support/sql/interrupter.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <utility>

namespace lakepact::sql {
namespace {

constexpr std::chrono::milliseconds kPollInterval{25};
constexpr std::chrono::milliseconds kPatience{500};

std::atomic<void (*)(const Error&)> last_resort = nullptr;

}  // namespace

void SetLastResort(void (*end_process)(const Error& reason)) { last_resort = end_process; }

Interrupter::Running::Running(Interrupter& owner, std::function<void()> interrupt) : owner_(owner) {
  owner_.ThrowIfStopped();
  const std::scoped_lock lock(owner_.mutex_);
  owner_.running_.emplace(this, std::move(interrupt));
}

Interrupter::Running::~Running() {
  const std::scoped_lock lock(owner_.mutex_);
  owner_.running_.erase(this);
}

Interrupter::Interrupter(std::function<void()> poll, std::string spill_folder)
    : poll_(std::move(poll)), spill_folder_(std::move(spill_folder)) {
  if (poll_) watcher_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
}

void Interrupter::ThrowIfStopped() {
  const std::scoped_lock lock(mutex_);
  if (reason_) throw Error(*reason_);
}

// A signal handler can only set a flag, so a thread has to pass it on.
void Interrupter::Watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!never.wait_for(lock, stop, kPollInterval, [&] { return stop.stop_requested(); })) {
    const auto now = std::chrono::steady_clock::now();
    if (!InterruptIfAsked()) deadline = now + kPatience;
    const auto end_process = last_resort.load();
    if (now < deadline || end_process == nullptr) continue;
    std::error_code ignored;
    std::filesystem::remove_all(spill_folder_, ignored);
    end_process(Error(reason_.value()));
  }
}

// `poll_` is called only while a statement runs, since the state that it reads may not exist
// otherwise.
bool Interrupter::InterruptIfAsked() {
  const std::scoped_lock lock(mutex_);
  if (running_.empty()) return false;
  try {
    if (!reason_) poll_();
  } catch (const Error& error) {
    reason_ = error.diagnostic();
  }
  if (!reason_) return false;
  for (const auto& [statement, interrupt] : running_) interrupt();
  return true;
}

}  // namespace lakepact::sql
