#include "front/lsp/uri.h"

#include <fmt/format.h>
#include <charconv>

namespace lakepact::lsp {
namespace {

std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%' && at + 3 <= text.size()) {
      const char* const digits = &text[at + 1];
      unsigned char escaped = 0;
      if (std::from_chars(digits, digits + 2, escaped, 16).ptr == digits + 2 && escaped != 0) {
        byte = escaped;
        at += 2;
      }
    }
    plain += static_cast<char>(byte);
  }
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
  std::string uri = "file://";
  for (const char c : path) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       std::string_view("/-._~").contains(c);
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

}  // namespace lakepact::lsp
