#include "support/base/unicode.h"

#include <utf8proc.h>

namespace lakepact {

std::u32string CodePoints(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
    points += length > 0 ? static_cast<char32_t>(point) : U'\uFFFD';
    text.remove_prefix(length > 0 ? length : 1);
  }
  return points;
}

std::u32string LowerCodePoints(std::string_view text) {
  std::u32string points = CodePoints(text);
  for (char32_t& point : points) point = utf8proc_tolower(static_cast<utf8proc_int32_t>(point));
  return points;
}

}  // namespace lakepact
