#include "formats/csv/csv_split.h"

#include <algorithm>
#include <utility>

#include "support/base/text.h"

namespace lakepact::source {
namespace {

bool IsUnquotedRecord(std::string_view line, const CsvSyntax& syntax) {
  return std::cmp_equal(std::ranges::count(line, syntax.separator.front()) + 1,
                        syntax.unquoted_width);
}

bool HasId(std::string_view line, const CsvSyntax& syntax) {
  return line.find_first_of("0123456789") < line.find(syntax.separator);
}

// Whether `line` has a first field of the same sort as `first`, and more after it.
bool StartsAlike(std::string_view line, std::string_view first, const CsvSyntax& syntax) {
  return line.contains(syntax.separator) && !line.starts_with(syntax.separator) &&
         HasId(line, syntax) == HasId(first, syntax);
}

// Whether the record that the quotes at `open` and `close` would make has a wrong number of fields.
// False if other quotes on its lines leave that open.
bool JoinsARaggedRecord(std::string_view text, size_t open, size_t close, const CsvSyntax& syntax) {
  const size_t begin = text.find_last_of("\r\n", open) + 1;
  const size_t end = text.find_first_of("\r\n", close);
  if (text[close] != '"' || end == std::string_view::npos) return false;
  std::string around(text.substr(begin, open - begin));
  around += text.substr(close + 1, end - close - 1);
  return !around.contains('"') && !IsUnquotedRecord(around, syntax);
}

}  // namespace

CsvSplitter::CsvSplitter(CsvSyntax syntax) : syntax_(std::move(syntax)) {
  for (const char c : {'\r', '\n', syntax_.separator.front(), syntax_.escape.value_or('\n'),
                       syntax_.terminator.empty() ? '\n' : syntax_.terminator.front()}) {
    special_[static_cast<unsigned char>(c)] = true;
  }
}

bool CsvSplitter::Split(std::string_view text, bool at_end) {
  if (!SplitFields(text, at_end, /*honours_quotes=*/true)) return false;
  return !HasStrayQuotes() || SplitFields(text, at_end, /*honours_quotes=*/false);
}

// A backslash before a quote shows a writer that does quote, in a syntax of its own.
bool CsvSplitter::HasStrayQuotes() const {
  if (syntax_.unquoted_width == 0) return false;
  const bool is_broken =
      kind_ == Kind::kMisquoted || (kind_ == Kind::kValues && width() != syntax_.unquoted_width);
  return is_broken && IsUnquotedRecord(text(), syntax_) &&
         text().find_first_of("\r\n") == std::string_view::npos && !text().contains("\\\"");
}

bool CsvSplitter::SplitFields(std::string_view text, bool at_end, bool honours_quotes) {
  text_ = text;
  at_ = 0;
  bytes_.clear();
  cells_.clear();
  if (text.empty()) return false;
  kind_ = Sees(syntax_.comment) ? Kind::kComment : Kind::kBlank;
  while (kind_ != Kind::kComment) {
    SkipSpaces();
    const size_t begin = at_;
    const bool quoted = honours_quotes && at_ < text.size() && text[at_] == syntax_.quote;
    Quotes quotes = Quotes::kSound;
    if (!quoted) {
      TakePlain();
    } else {
      quotes = TakeQuoted() ? JudgeQuotes(text, begin, at_ - 1, syntax_) : Quotes::kStray;
    }
    if (quotes == Quotes::kUnclear) kind_ = Kind::kUnclearQuotes;
    if (quotes == Quotes::kStray) {
      const bool may_close = at_ + syntax_.separator.size() >= text.size();
      if (!at_end && may_close && text.size() - begin < kMaxQuotedSize) return false;
      kind_ = Kind::kMisquoted;
      at_ = begin;
      break;
    }
    const std::string_view written = text.substr(begin, at_ - begin);
    if (kind_ == Kind::kBlank && !Trim(written).empty()) kind_ = Kind::kValues;
    if (cells_.size() < kMaxFields) {
      cells_.push_back({.end = bytes_.size(),
                        .quoted = quoted,
                        .null = !written.empty() && written == syntax_.null_sequence});
    } else {
      kind_ = Kind::kTooWide;
    }
    if (!Sees(syntax_.separator)) break;
    at_ += syntax_.separator.size();
  }
  SkipLine();
  end_ = at_;
  at_ += LineEndSize();
  return at_end || at_ < text.size();
}

std::string_view CsvSplitter::cell(size_t i) const {
  const size_t begin = i == 0 ? 0 : cells_[i - 1].end;
  return std::string_view(bytes_).substr(begin, cells_[i].end - begin);
}

bool CsvSplitter::Sees(std::string_view word) const {
  return !word.empty() && at_ < text_.size() && text_[at_] == word.front() &&
         (word.size() == 1 || text_.substr(at_).starts_with(word));
}

size_t CsvSplitter::LineEndSize() const {
  if (Sees(syntax_.terminator)) {
    // A line end after it is part of it, and no blank record.
    const std::string_view rest = text_.substr(at_ + syntax_.terminator.size());
    return syntax_.terminator.size() + (rest.starts_with("\r\n") ? 2 : rest.starts_with('\n'));
  }
  return Sees("\r\n") ? 2 : Sees("\n") || Sees("\r");
}

bool CsvSplitter::AtFieldEnd() const {
  return at_ == text_.size() || Sees(syntax_.separator) || LineEndSize() > 0;
}

void CsvSplitter::SkipSpaces() {
  if (syntax_.skip_initial_space != true) return;
  while (Sees(" ") && (syntax_.separator == " " || !Sees(syntax_.separator))) ++at_;
}

void CsvSplitter::SkipLine() {
  while (at_ < text_.size() && LineEndSize() == 0) ++at_;
}

void CsvSplitter::TakePlain() {
  while (true) {
    const size_t begin = at_;
    while (at_ < text_.size() && !special_[static_cast<unsigned char>(text_[at_])]) ++at_;
    bytes_.append(text_, begin, at_ - begin);
    if (AtFieldEnd()) return;
    if (text_[at_] == syntax_.escape && at_ + 1 < text_.size()) ++at_;
    bytes_ += text_[at_++];
  }
}

bool CsvSplitter::TakeQuoted() {
  const char quote = text_[at_++];
  while (at_ < text_.size()) {
    char c = text_[at_++];
    const bool has_next = at_ < text_.size();
    if (c == quote) {
      if (!syntax_.double_quote || !has_next || text_[at_] != quote) {
        if (!AtFieldEnd()) SkipSpaces();
        return AtFieldEnd();
      }
      ++at_;
    } else if (c == syntax_.escape && has_next) {
      c = text_[at_++];
    }
    bytes_ += c;
  }
  return false;
}

// The lines of one record share its separators, so two of them have as many as a whole record only
// if a value holds that many. The last field needs them on one line alone, as a stack trace has.
Quotes JudgeQuotes(std::string_view text, size_t open, size_t close, const CsvSyntax& syntax) {
  if (syntax.unquoted_width == 0) return Quotes::kSound;
  const size_t first_end = text.substr(0, close).find_first_of("\r\n", open);
  if (first_end == std::string_view::npos) return Quotes::kSound;
  size_t begin = text.find_last_of("\r\n", open) + 1;
  const std::string_view first = text.substr(begin, first_end - begin);
  const bool opens_last = !text.substr(open, first_end - open).contains(syntax.separator);
  const bool is_last_field = opens_last && !text.substr(close + 1).starts_with(syntax.separator);
  // The record would have too many fields.
  if (opens_last && !is_last_field && IsUnquotedRecord(first, syntax) &&
      first.find('"') == open - begin) {
    return Quotes::kStray;
  }
  int records = 0;
  bool all_have_ids = true;
  bool holds_a_row = false;
  bool holds_fields = false;
  for (size_t end = 0;
       begin <= close && (end = text.find_first_of("\r\n", begin)) != std::string_view::npos;
       begin = end + 1) {
    const std::string_view line = text.substr(begin, end - begin);
    if (line.empty()) continue;
    const bool is_record = IsUnquotedRecord(line, syntax);
    records += is_record ? 1 : 0;
    all_have_ids &= is_record && HasId(line, syntax);
    if (begin <= open) continue;
    const std::string_view inside = line.substr(0, close - begin);
    holds_a_row |= StartsAlike(inside, first, syntax);
    holds_fields |= inside.contains(syntax.separator);
  }
  if (records < 2) {
    if (JoinsARaggedRecord(text, open, close, syntax)) {
      return records == 1 ? Quotes::kStray : Quotes::kSound;
    }
    // Only a writer that quotes doubles a quote.
    const bool is_quoted = text.substr(open + 1, close - open - 1).contains("\"\"");
    return holds_a_row || (records == 1 && holds_fields && !is_quoted) ? Quotes::kUnclear
                                                                       : Quotes::kSound;
  }
  return is_last_field && !all_have_ids ? Quotes::kUnclear : Quotes::kStray;
}

bool LooksLikeTotal(const std::vector<std::string>& cells) {
  static constexpr std::string_view kLabels[] = {"total", "totals", "grand total", "sum",
                                                 "summe", "gesamt", "totale",      "totaal"};
  size_t filled = 0;
  for (const std::string& written : cells) {
    std::string_view cell = Trim(written);
    if (cell.empty()) continue;
    if (filled++ == 0) {
      if (cell.ends_with(':')) cell.remove_suffix(1);
      if (!std::ranges::contains(kLabels, AsciiLower(cell))) return false;
    } else if (cell.find_first_not_of("0123456789.,+- $%") != std::string_view::npos) {
      return false;
    }
  }
  return filled > 1;
}

}  // namespace lakepact::source
