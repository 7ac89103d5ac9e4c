#include "front/lsp/text_buffer.h"

#include <algorithm>
#include <utility>

namespace lakepact::lsp {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kBlockBytes = 256;

bool Continues(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

TextBuffer::TextBuffer(std::string text, Encoding encoding)
    : text_(std::move(text)), encoding_(encoding) {
  Index();
}

// A character's units are counted at its first byte, unless they are its bytes.
size_t TextBuffer::UnitsOf(char byte) const {
  if (encoding_ == Encoding::kUtf8) return 1;
  if (Continues(byte)) return 0;
  return encoding_ == Encoding::kUtf16 && static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
}

void TextBuffer::Index() {
  mark_size_ = text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  line_starts_ = {0};
  block_units_ = {0};
  size_t units = 0;
  for (size_t next = 1; next <= text_.size(); ++next) {
    const char byte = text_[next - 1];
    units += UnitsOf(byte);
    if (next % kBlockBytes == 0) block_units_.push_back(units);
    if (byte == '\n' || (byte == '\r' && text_[next] != '\n')) line_starts_.push_back(next);
  }
}

size_t TextBuffer::UnitsBefore(size_t offset) const {
  size_t units = block_units_[offset / kBlockBytes];
  for (size_t at = offset - offset % kBlockBytes; at < offset; ++at) units += UnitsOf(text_[at]);
  return units;
}

size_t TextBuffer::Find(TextPosition position) const {
  if (position.line >= line_starts_.size()) return text_.size();
  size_t at = line_starts_[position.line];
  for (size_t units = 0; at < text_.size() && text_[at] != '\n' && text_[at] != '\r';) {
    size_t next = at;
    do {
      units += UnitsOf(text_[next++]);
    } while (Continues(text_[next]));
    if (units > position.character) break;
    at = next;
  }
  return at;
}

size_t TextBuffer::OffsetOf(TextPosition position) const {
  return std::max(Find(position), mark_size_) - mark_size_;
}

TextPosition TextBuffer::PositionOf(size_t offset) const {
  offset = std::min(offset + mark_size_, text_.size());
  const size_t line = std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin() - 1;
  return {line, UnitsBefore(offset) - UnitsBefore(line_starts_[line])};
}

void TextBuffer::Replace(TextPosition begin, TextPosition end, std::string_view text) {
  const auto [from, to] = std::minmax({Find(begin), Find(end)});
  text_.replace(from, to - from, text);
  Index();
}

}  // namespace lakepact::lsp
