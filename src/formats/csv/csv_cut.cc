#include "formats/csv/csv_cut.h"

#include "formats/csv/csv_split.h"

namespace lakepact::source {
namespace {

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

size_t FindClosingQuote(std::string_view text, size_t open) {
  const char quote = text[open];
  size_t at = text.find(quote, open + 1);
  while (at != std::string_view::npos && at + 1 < text.size() && text[at + 1] == quote)
    at = text.find(quote, at + 2);
  return at;
}

}  // namespace

bool IsUsual(const CsvSyntax& syntax) {
  return syntax.separator.size() == 1 && syntax.quote && syntax.double_quote && !syntax.escape &&
         syntax.skip_initial_space != true && syntax.terminator.empty() && syntax.comment.empty();
}

size_t CutCsv(std::string_view text, const CsvSyntax& syntax, bool at_end,
              std::vector<Span>& misquoted) {
  const char separator = syntax.separator.front();
  const char quote = syntax.quote.value_or('"');
  if (!at_end && text.ends_with('\r')) text.remove_suffix(1);  // Never part CR from LF.
  size_t record = 0;
  for (size_t at = 0;;) {
    const size_t open = text.find(quote, at);
    for (size_t i = open == std::string_view::npos ? text.size() : open; i > at && i > record;
         --i) {
      if (IsLineEnd(text[i - 1])) record = i;
    }
    if (open == std::string_view::npos) return record;
    at = open + 1;
    if (open != record && text[open - 1] != separator) continue;  // Plain text inside a field.

    const size_t close = FindClosingQuote(text, open);
    if (close == std::string_view::npos || close + 1 == text.size()) {
      if (!at_end && text.size() - open < kMaxQuotedSize) return record;
    } else if (text[close + 1] == separator || IsLineEnd(text[close + 1])) {
      const Quotes quotes = JudgeQuotes(text, open, close, syntax);
      if (quotes == Quotes::kUnclear) misquoted.push_back({record, close});
      at = close + 1;
      if (quotes != Quotes::kStray) continue;
    }
    at = text.find_first_of("\r\n", open);
    if (at == std::string_view::npos) return record;
    misquoted.push_back({record, at});
  }
}

}  // namespace lakepact::source
