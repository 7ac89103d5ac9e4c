#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace lakepact::cloud {

/// Whether an HTTP status stands for throttling or a passing fault.
bool IsTransient(int status);

/// Fails one attempt inside a `Retrier`. Credentials are taken out of `cause`.
[[noreturn]] void ThrowFault(bool transient, std::string_view cause, std::string hint = {});

/// The same for credentials that the store does not accept, or that do not permit the request.
[[noreturn]] void ThrowDenied(std::string_view cause, std::string hint);

/// Repeats requests to one service, with exponential backoff and jitter. Thread-safe.
class Retrier {
 public:
  /// `LAKEPACT_MAX_ATTEMPTS` gives the number of attempts, or else the SDK's own variable, or
  /// `attempts` unless it is zero.
  explicit Retrier(const char* sdk_variable = nullptr, int attempts = 0);

  int attempts() const { return attempts_; }

  /// Returns `attempt()`. A fault that lasts becomes Error with kIo or kDenied:
  /// "cannot `action` `path`".
  template <typename Attempt>
  auto operator()(std::string_view action, std::string_view path, const Attempt& attempt) const {
    using Result = std::invoke_result_t<Attempt>;
    if constexpr (std::is_void_v<Result>) {
      Run(action, path, attempt);
    } else {
      Result result{};
      Run(action, path, [&] { result = attempt(); });
      return result;
    }
  }

 private:
  void Run(std::string_view action, std::string_view path,
           const std::function<void()>& attempt) const;

  int attempts_ = 10;
  // The last request used up its attempts. Cleaning up must not wait that long for every file.
  std::shared_ptr<std::atomic<bool>> is_down_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace lakepact::cloud
