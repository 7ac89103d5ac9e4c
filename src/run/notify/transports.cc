#include "run/notify/transports.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "support/base/calendar.h"

namespace lakepact::notify {
namespace {

// `PREFIX-20260302-080000.250000.json`, as OpenLineage's own clients name it.
std::string StampedPath(const std::string& prefix) {
  const int64_t micros = std::chrono::duration_cast<std::chrono::microseconds>(
                             std::chrono::system_clock::now().time_since_epoch())
                             .count();
  std::string stamp = FormatTimestamp(micros / kMicrosPerSecond, 1);
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':'; });
  stamp[stamp.find('T')] = '-';
  return fmt::format("{}-{}.{:06}.json", prefix, stamp, micros % kMicrosPerSecond);
}

// One write, so that the lines of several processes do not mix. It never waits for a pipe's reader.
Delivery AppendLine(const std::string& path, const std::string& line) {
  const int file =
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
  const ssize_t written = file < 0 ? -1 : ::write(file, line.data(), line.size());
  const int error = written < 0 ? errno : ENOSPC;
  if (file >= 0) ::close(file);
  if (written == std::ssize(line)) return {};
  return {.failure = "its file cannot be written: " + std::generic_category().message(error)};
}

}  // namespace

Transport HttpTransport(HttpRequest request, std::chrono::milliseconds timeout) {
  request.method = "POST";
  request.headers.emplace_back("Content-Type: application/json");
  return [request = std::move(request), timeout, client = std::shared_ptr<HttpClient>()](
             const std::string& message, const std::atomic<bool>& abandoned) mutable -> Delivery {
    if (!client) client = std::make_shared<HttpClient>(timeout);
    request.body = message;
    request.abandoned = &abandoned;
    const HttpReply reply = client->Send(request);
    if (reply.ok()) return {};
    // A receiver that is only slow has the message, and would show it twice.
    return {.failure = reply.status == 0 ? std::string(reply.failure)
                                         : fmt::format("the server answered {}", reply.status),
            .is_transient = reply.transient() && !reply.timed_out};
  };
}

Transport FileTransport(std::string path, bool appends) {
  return [path = std::move(path), appends](const std::string& message, const std::atomic<bool>&) {
    return AppendLine(appends ? path : StampedPath(path), message + "\n");
  };
}

Transport ConsoleTransport() {
  return [](const std::string& message, const std::atomic<bool>&) {
    const std::string line = message + "\n";
    const bool is_whole = std::fwrite(line.data(), 1, line.size(), stderr) == line.size();
    return Delivery{.failure = is_whole ? "" : "standard error cannot be written"};
  };
}

Transport ChainTransport(std::vector<Transport> transports, bool stops_at_success,
                         bool stops_at_failure) {
  return [transports = std::move(transports), stops_at_success, stops_at_failure](
             const std::string& message, const std::atomic<bool>& abandoned) {
    Delivery last;
    bool has_arrived = false;
    for (const Transport& transport : transports) {
      last = transport(message, abandoned);
      const bool is_done = last.failure.empty();
      has_arrived = has_arrived || is_done;
      if (is_done ? stops_at_success : stops_at_failure) break;
    }
    if (!has_arrived) return last;
    // Another attempt would repeat the message for those that have it.
    return Delivery{.failure = stops_at_failure ? last.failure : ""};
  };
}

}  // namespace lakepact::notify
