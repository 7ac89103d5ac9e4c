#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace lakepact::notify {

/// How one attempt to deliver a message went.
struct Delivery {
  /// Empty if the message arrived. It quotes no address and nothing that the receiver said.
  std::string failure;
  /// Another attempt may succeed.
  bool is_transient = false;
};

/// Delivers one message. It should return soon once `abandoned` is true.
using Transport =
    std::function<Delivery(const std::string& message, const std::atomic<bool>& abandoned)>;

/// Takes messages to one receiver, in order, on a thread of its own. It tries a few times, and
/// drops the oldest message once too many wait.
class Courier {
 public:
  using Clock = std::chrono::steady_clock;

  /// `subject` begins its warnings, such as `an OpenLineage event`.
  Courier(std::string subject, Transport transport);
  /// Gives up what is unsent.
  ~Courier();

  /// Never waits. After `Close` it does nothing.
  void Post(std::string message);
  /// From now on each message gets at most two attempts.
  void Close();
  /// After `Close`: gives up whatever is unsent at `deadline`.
  void Await(Clock::time_point deadline);

  /// Whether a message has been given up since the last one arrived.
  bool is_failing() const;

  /// Those since the last call. A failure that goes on is told once.
  std::vector<std::string> TakeWarnings();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace lakepact::notify
