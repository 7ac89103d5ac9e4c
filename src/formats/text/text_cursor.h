#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/cursor.h"
#include "formats/input/text_options.h"
#include "formats/text/text_buffer.h"
#include "lakepact/diagnostic.h"

namespace lakepact::source {

/// Whole records of a text file.
struct TextBlock {
  std::string text;
  /// Parts of `text` that the format noted while cutting.
  std::vector<Span> spans;
  /// Where `text` starts, if the format keeps track.
  TextPosition start;
  bool last = false;
  /// The names that parsing met, in a format without a header.
  std::vector<std::string> keys;
  /// The number of line ends in `text`.
  int64_t lines = 0;

  struct Flaw {
    /// Where its record starts in `text`.
    size_t offset = 0;
    Setting remedy = Setting::kNone;
  };
  /// One for each malformed row.
  std::vector<Flaw> flaws;
  /// A record that leaves the reading of the whole file in doubt.
  struct Refusal {
    size_t offset = 0;
    std::string_view problem;
    std::string_view hint;
  };
  std::optional<Refusal> refusal;
  /// For each record that is no row but has a number, how many rows come before it.
  std::vector<int64_t> skipped;
};

/// What differs between text formats.
class TextFormat {
 public:
  virtual ~TextFormat() = default;
  /// The size of the whole records that `text` starts with: all of it when `at_end`, and 0 to see
  /// more. Called for one block at a time, in order, so it should be quick.
  virtual size_t Cut(std::string_view text, bool at_end, TextBlock& block) = 0;
  /// Fills in the batch, and the block's lines and flaws. Called for several blocks at once.
  virtual void Parse(TextBlock& block, Batch& batch) const = 0;
  /// Called after `Parse` for one block at a time, in order.
  virtual void Finish(const TextBlock&) {}
  /// Whether a block is read alike without the blocks before it.
  virtual bool CanResume() const = 0;
};

/// Reads the rest of `buffer` in blocks, which are cut under a lock and parsed outside it.
/// `options.notify` hears of the first malformed rows, by line; `lines_taken` lie before the
/// buffer. Text that has not decoded ends the reading, with kWrongEncoding.
std::unique_ptr<Cursor> NewTextCursor(TextBuffer buffer, std::unique_ptr<TextFormat> format,
                                      int64_t lines_taken, int64_t first_row,
                                      const TextOptions& options);

}  // namespace lakepact::source
