#include "lake/catalogs/http.h"

#include <curl/curl.h>
#include <memory>
#include <new>

#include "support/base/text.h"

namespace lakepact::catalog {

std::string HostOf(const std::string& url) {
  if (!url.starts_with("http://") && !url.starts_with("https://")) return "";
  if (url.find_first_of("?#") != std::string::npos || url.contains('\0')) return "";
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (!parsed) throw std::bad_alloc();
  char* host = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_DISALLOW_USER) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) {
    return "";
  }
  const std::unique_ptr<char, void (*)(void*)> owner(host, curl_free);
  return AsciiLower(host);
}

std::string PercentEncode(std::string_view text) {
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())),
      curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

}  // namespace lakepact::catalog
