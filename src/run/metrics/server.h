#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// Says at which address a follower serves its metrics. This is only a notice.
inline constexpr Code kMetricsServed{"metrics-served"};
}  // namespace lakepact::codes

namespace lakepact::metrics {

/// Answers `GET /metrics` on a thread of its own. No client can hold up another, or the caller.
class Server {
 public:
  /// `address` is `PORT`, for loopback, or `IP:PORT`; the port 0 takes any that is free. Says in
  /// `findings` where it listens, or that it cannot, in which case it keeps trying. `render` is
  /// called on its thread. Throws Error with kInvalidArgument if the address is malformed.
  Server(std::string_view address, std::function<std::string()> render, Diagnostics& findings);

 private:
  std::jthread thread_;
};

}  // namespace lakepact::metrics
