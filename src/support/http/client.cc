#include "support/http/client.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <array>
#include <cstdlib>
#include <new>
#include <string_view>

#include "lakepact/diagnostic.h"

namespace lakepact {
namespace {

constexpr size_t kMaxReplyBytes = size_t{128} << 20;

/// Taking less than was offered ends the transfer.
size_t Collect(char* data, size_t /*size*/, size_t count, void* target) noexcept {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > kMaxReplyBytes) return 0;
  try {
    body.append(data, count);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return count;
}

int IsAbandoned(void* flag, curl_off_t /*to_read*/, curl_off_t /*read*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) noexcept {
  return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
}

/// The `curl` program reads these variables; its library does not.
void TrustNamedAuthorities(CURL* curl) {
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const char* const file = std::getenv(name);
    if (file == nullptr || *file == '\0') continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    return;
  }
}

}  // namespace

HttpClient::HttpClient(std::chrono::milliseconds timeout)
    : handle_(curl_easy_init(), curl_easy_cleanup), timeout_(timeout) {
  if (!handle_) throw Error(codes::kInternal, "libcurl did not start");
}

HttpReply HttpClient::Send(const HttpRequest& request) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                             curl_slist_free_all);
  for (const std::string& line : request.headers) {
    if (!headers || curl_slist_append(headers.get(), line.c_str()) == nullptr) {
      throw std::bad_alloc();
    }
  }

  HttpReply reply;
  std::array<char, CURL_ERROR_SIZE> reason{};
  CURL* const curl = handle_.get();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "lakepact");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(timeout_.count()));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  if (request.abandoned != nullptr) {
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, IsAbandoned);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, request.abandoned);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    // Otherwise curl waits for a name server that hangs.
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  }
  if (!request.verifies) {
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  TrustNamedAuthorities(curl);
  if (std::string_view(request.method) == "POST") {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
  }
  const CURLcode result = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  // Forgets the addresses of this call's buffers, and keeps the connections.
  curl_easy_reset(curl);

  if (result != CURLE_OK) reply.failure = curl_easy_strerror(result);
  if (result == CURLE_OK) {
    reply.status = static_cast<int>(status);
  } else if (result == CURLE_WRITE_ERROR) {
    reply.body = fmt::format("the reply is larger than {} MiB", kMaxReplyBytes >> 20);
  } else {
    reply.body = reason[0] != '\0' ? reason.data() : curl_easy_strerror(result);
    reply.timed_out = result == CURLE_OPERATION_TIMEDOUT;
  }
  return reply;
}

std::string ResolveUrl(const std::string& base, const std::string& reference) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  if (!url) throw std::bad_alloc();
  const auto set = [&](const std::string& text) {
    return curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK;
  };
  char* text = nullptr;
  if (!set(base) || (!reference.empty() && !set(reference)) ||
      curl_url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) {
    return "";
  }
  const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
  const std::string_view resolved = text;
  return resolved.starts_with("http://") || resolved.starts_with("https://") ? text : "";
}

}  // namespace lakepact
