#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"
#include "formats/input/part.h"

namespace lakepact::source {

/// Both count from 1, the column in bytes.
struct TextPosition {
  int64_t line = 1;
  int64_t column = 1;

  TextPosition After(std::string_view text) const;
};

/// The number of line ends: LF, CRLF and CR.
int64_t CountLines(std::string_view text);

/// A window that moves over a text file, decompressed and as UTF-8. The last line always gets its
/// line end. Not thread-safe.
class TextBuffer {
 public:
  /// The spare capacity of every string from `Take`, for parsers that read ahead.
  static constexpr size_t kPadding = 64;

  /// `encoding` is as `DecodeText` takes it.
  TextBuffer(const OpenFile& source, std::string_view encoding);
  /// Over a part that `offset` has marked out.
  TextBuffer(const OpenFile& source, const Part& part);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  /// Whether `text` reaches the file's end.
  bool at_end() const { return at_end_; }
  double progress() const { return stream_->progress(); }
  /// Where `text` starts in the file, if that is known and the file stores it as it is.
  std::optional<int64_t> offset() const;

  /// Reads until `text` has `size` bytes or the file ends.
  void Fill(size_t size);
  /// Doubles `text`, for a record that does not fit. Throws Error with kCorrupt once the record
  /// is too long for a command with this much memory.
  void Grow(int64_t memory_limit = int64_t{1} << 30);
  /// Removes and returns the first `size` bytes.
  std::string Take(size_t size);

 private:
  std::string path_;
  std::unique_ptr<ByteStream> stream_;
  std::string text_;
  bool at_end_ = false;
};

}  // namespace lakepact::source
