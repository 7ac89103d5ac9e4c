#pragma once

// The ways in which a JSON message leaves the process.

#include <chrono>
#include <string>
#include <vector>

#include "run/notify/courier.h"
#include "support/http/client.h"

namespace lakepact::notify {

/// Posts each message as the body of `request`.
Transport HttpTransport(HttpRequest request, std::chrono::milliseconds timeout);

/// Appends each message to `path` as a line, or else writes it to a new file whose name begins with
/// `path` and goes on with the time.
Transport FileTransport(std::string path, bool appends);

/// Prints each message as a line of standard error, since standard output carries the result.
Transport ConsoleTransport();

/// Tries `transports` in order. It fails if it stops at a failure, or if none succeeds.
Transport ChainTransport(std::vector<Transport> transports, bool stops_at_success,
                         bool stops_at_failure);

}  // namespace lakepact::notify
