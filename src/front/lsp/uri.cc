#include "front/lsp/uri.h"

#include "support/base/percent.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

// No file name holds a NUL, which would cut the path short, so `%00` stays as it is written.
std::string Unescape(std::string_view text) {
  std::string plain = PercentDecode(text);
  for (size_t at = 0; (at = plain.find('\0', at)) != std::string::npos;)
    plain.replace(at, 1, "%00");
  return plain;
}

}  // namespace

std::string PathOf(std::string_view uri) {
  uri = uri.substr(0, uri.find_first_of("?#"));
  for (const std::string_view scheme : {"file://localhost", "file://", "file:"}) {
    if (!uri.starts_with(scheme)) continue;
    const std::string_view path = uri.substr(scheme.size());
    if (path.starts_with('/') && !path.starts_with("//")) return Unescape(path);
  }
  const std::string text = Unescape(uri);
  return text.substr(text.find_last_of("/:") + 1);
}

std::string UriOf(std::string_view path) {
  return "file://" + PercentEncode(path, [](char c) {
           const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
           return !is_letter && !IsDigit(c) && !std::string_view("/-._~").contains(c);
         });
}

}  // namespace lakepact::lsp
