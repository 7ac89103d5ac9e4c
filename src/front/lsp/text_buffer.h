#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::lsp {

/// What a position's `character` counts.
enum class Encoding { kUtf8, kUtf16, kUtf32 };

/// Both count from 0.
struct TextPosition {
  size_t line = 0;
  size_t character = 0;
};

/// An editor's text, in UTF-8. Lines end with LF, CRLF or CR. Offsets are into `body`, as the
/// spans of a contract are, while positions also count a byte order mark.
class TextBuffer {
 public:
  TextBuffer(std::string text, Encoding encoding);

  /// The text without its byte order mark.
  std::string_view body() const { return std::string_view(text_).substr(mark_size_); }

  /// A position past the end of its line or of the text stands for that end, and one inside a
  /// character for its start.
  size_t OffsetOf(TextPosition position) const;
  /// Takes no longer on a long line, as minified JSON is a single one.
  TextPosition PositionOf(size_t offset) const;

  void Replace(TextPosition begin, TextPosition end, std::string_view text);

 private:
  void Index();
  size_t UnitsOf(char byte) const;
  /// These two have offsets into `text_`.
  size_t UnitsBefore(size_t offset) const;
  size_t Find(TextPosition position) const;

  std::string text_;
  Encoding encoding_;
  size_t mark_size_ = 0;
  std::vector<size_t> line_starts_;
  /// The units before each block of the text.
  std::vector<size_t> block_units_;
};

}  // namespace lakepact::lsp
