#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/back_off.h"

namespace lakepact::catalog {

struct HttpRequest {
  const char* method = "GET";
  std::string url;
  /// Whole lines, such as `Accept: application/json`.
  std::vector<std::string> headers;
  /// Sent with POST only.
  std::string body;
};

struct HttpReply {
  /// 0 if no whole reply came, in which case `body` says why.
  int status = 0;
  std::string body;
  bool timed_out = false;

  bool ok() const { return status / 100 == 2; }
  /// The request may succeed if it is repeated, and may have taken effect already.
  bool transient() const { return status == 0 || status == 408 || status == 429 || status >= 500; }
};

/// Sends requests over kept connections. It verifies certificates and follows no redirect, so
/// headers reach only the host that a request names. Not thread-safe.
class HttpClient {
 public:
  /// `timeout` bounds each request.
  explicit HttpClient(std::chrono::milliseconds timeout);

  HttpReply Send(const HttpRequest& request);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
  std::chrono::milliseconds timeout_;
};

/// In lower case. Empty unless `url` is an http:// or https:// address with no login, query or
/// fragment.
std::string HostOf(const std::string& url);

/// For one segment of a path, or one value of a query or form.
std::string PercentEncode(std::string_view text);

/// Between requests to a catalog that is busy or has changed under us.
inline constexpr BackOff kCatalogBackOff = {std::chrono::milliseconds(60), std::chrono::seconds(1)};

}  // namespace lakepact::catalog
