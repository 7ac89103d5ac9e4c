#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact {

struct HttpRequest {
  const char* method = "GET";
  std::string url;
  /// Whole lines, such as `Accept: application/json`.
  std::vector<std::string> headers;
  /// Sent with POST only.
  std::string body;
  /// Whether the server must show a valid certificate.
  bool verifies = true;
  /// Once this is true, the request ends within a second, without a reply.
  const std::atomic<bool>* abandoned = nullptr;
};

struct HttpReply {
  /// 0 if no whole reply came, in which case `body` says why.
  int status = 0;
  std::string body;
  bool timed_out = false;
  /// If no reply came: why, in words that quote no part of the address.
  std::string_view failure;

  bool ok() const { return status / 100 == 2; }
  /// The request may succeed if it is repeated, and may have taken effect already.
  bool transient() const { return status == 0 || status == 408 || status == 429 || status >= 500; }
};

/// Sends requests over kept connections. It follows no redirect, so headers
/// reach only the host that a request names. Not thread-safe.
class HttpClient {
 public:
  /// `timeout` bounds each request.
  explicit HttpClient(std::chrono::milliseconds timeout);

  HttpReply Send(const HttpRequest& request);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
  std::chrono::milliseconds timeout_;
};

/// `reference` resolved against `base`, as a browser does it. Empty unless that is an http:// or
/// https:// address.
std::string ResolveUrl(const std::string& base, const std::string& reference);

}  // namespace lakepact
