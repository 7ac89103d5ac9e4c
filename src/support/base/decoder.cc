#include "support/base/decoder.h"

#include <iconv.h>
#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace lakepact {

std::optional<ByteOrderMark> FindByteOrderMark(std::string_view text) {
  using std::string_view_literals::operator""sv;
  static constexpr ByteOrderMark kMarks[] = {{"\0\0\xfe\xff"sv, "utf-32be"},
                                             {"\xff\xfe\0\0"sv, "utf-32le"},
                                             {"\xef\xbb\xbf", "utf-8"},
                                             {"\xff\xfe", "utf-16le"},
                                             {"\xfe\xff", "utf-16be"}};
  for (const ByteOrderMark& mark : kMarks) {
    if (text.starts_with(mark.bytes)) return mark;
  }
  return std::nullopt;
}

std::optional<Decoder> Decoder::For(std::string_view encoding) {
  // A suffix such as //IGNORE would drop bytes without a word.
  if (encoding.contains('/')) return std::nullopt;
  std::string dashed(encoding);
  std::ranges::replace(dashed, '_', '-');
  std::string bare = dashed;
  std::erase(bare, '-');
  if (bare.empty()) return std::nullopt;
  for (const std::string& name : {std::string(encoding), dashed, bare}) {
    iconv_t converter = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(converter) != -1) return Decoder(converter);
  }
  return std::nullopt;
}

std::string Decoder::Decode(std::string& bytes, bool at_end) {
  std::string text(bytes.size() * 4 + 16, '\0');
  char* in = bytes.data();
  size_t in_left = bytes.size();
  char* out = text.data();
  size_t out_left = text.size();
  while (iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX &&
         (errno == EILSEQ || at_end) && out_left > 0) {
    ++in;
    --in_left;
    *out++ = '\xff';
    --out_left;
  }
  // Some converters hold a letter back, in case an accent follows.
  if (at_end) iconv(converter_.get(), nullptr, nullptr, &out, &out_left);
  text.resize(text.size() - out_left);
  bytes.erase(0, bytes.size() - in_left);
  return text;
}

void Decoder::Close::operator()(void* converter) const { iconv_close(converter); }

}  // namespace lakepact
