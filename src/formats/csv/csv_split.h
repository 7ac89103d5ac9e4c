#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/text_options.h"

namespace lakepact::source {

/// A quote that stays open for longer counts as never closed.
inline constexpr size_t kMaxQuotedSize = 32 << 20;

/// Splits CSV in any syntax, a record at a time. It is slower than Arrow's parser, which reads
/// only regular text in the usual syntax. Not thread-safe.
class CsvSplitter {
 public:
  enum class Kind {
    kValues,
    /// Only separators and white space.
    kBlank,
    kComment,
    /// A quoted field never closes, or closes before its end. The record ends with the line on
    /// which that field opens.
    kMisquoted,
    /// A field is quoted and has several lines, which may as well be records of their own.
    kUnclearQuotes,
    /// It has more than `kMaxFields` fields, and only those are kept.
    kTooWide,
  };

  /// `syntax` has a separator.
  explicit CsvSplitter(CsvSyntax syntax);

  /// Reads the record that `text` starts with. False if `text` is empty, or if the record may go
  /// on after it and not `at_end`.
  bool Split(std::string_view text, bool at_end);

  Kind kind() const { return kind_; }
  /// The record as written, without its line end, and its size with it.
  std::string_view text() const { return text_.substr(0, end_); }
  size_t size() const { return at_; }

  size_t width() const { return cells_.size(); }
  std::string_view cell(size_t i) const;
  bool is_quoted(size_t i) const { return cells_[i].quoted; }
  bool is_null_sequence(size_t i) const { return cells_[i].null; }

 private:
  struct Cell {
    size_t end = 0;
    bool quoted = false;
    bool null = false;
  };

  bool SplitFields(std::string_view text, bool at_end, bool honours_quotes);
  bool HasStrayQuotes() const;
  bool Sees(std::string_view word) const;
  size_t LineEndSize() const;
  bool AtFieldEnd() const;
  void SkipSpaces();
  void SkipLine();
  void TakePlain();
  bool TakeQuoted();

  CsvSyntax syntax_;
  std::array<bool, 256> special_{};
  std::string_view text_;
  size_t at_ = 0;
  size_t end_ = 0;
  Kind kind_ = Kind::kBlank;
  std::string bytes_;
  std::vector<Cell> cells_;
};

enum class Quotes { kSound, kStray, kUnclear };

/// Under `CsvSyntax::unquoted_width`, the quotes at `open` and `close` are stray if they would join
/// lines that are records by themselves.
Quotes JudgeQuotes(std::string_view text, size_t open, size_t close, const CsvSyntax& syntax);

/// Whether the record is a label such as "Total" with nothing after it but numbers.
bool LooksLikeTotal(const std::vector<std::string>& cells);

}  // namespace lakepact::source
