// The text is decimal numbers with an `x` between them. The first is `kSplitRules`, and the bytes
// of the separator come last.

#include "formats/csv/csv_numbering.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <span>
#include <vector>

#include "formats/csv/csv_header.h"
#include "formats/input/fingerprint.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

// Raise this whenever the reader comes to split some text into other records, so that no replay
// trusts the numbers that an earlier version gave.
constexpr int64_t kSplitRules = 1;
constexpr int64_t kNoQuote = 256;
constexpr size_t kFixedNumbers = 8;

int64_t DigestOfDialect(const CsvSyntax& syntax, const TextOptions& options) {
  const std::string digest = DigestText(fmt::format("{} {:?} {:?} {:?} {}", syntax.double_quote,
                                                    syntax.escape.value_or('\0'), syntax.terminator,
                                                    syntax.comment, options.comment_rows));
  return std::stoll(digest.substr(0, 8), nullptr, 16);
}

}  // namespace

std::string DescribeNumbering(const CsvHeader& header, const TextOptions& options) {
  const CsvSyntax& syntax = header.syntax;
  std::vector<int64_t> numbers = {kSplitRules,
                                  DigestOfDialect(syntax, options),
                                  syntax.quote ? static_cast<uint8_t>(*syntax.quote) : kNoQuote,
                                  syntax.unquoted_width != 0 ? 1 : 0,
                                  syntax.skip_initial_space.value_or(false) ? 1 : 0,
                                  header.rows,
                                  static_cast<int64_t>(header.width),
                                  options.empty_rows != EmptyRows::kSkipped ? 1 : 0};
  for (const char byte : syntax.separator) numbers.push_back(static_cast<uint8_t>(byte));
  return fmt::to_string(fmt::join(numbers, "x"));
}

std::optional<CsvNumbering> CsvNumbering::Parse(std::string_view numbering) {
  std::vector<int64_t> numbers;
  for (const std::string_view text : lakepact::Split(numbering, 'x')) {
    const std::optional<int64_t> number = ParseInt64(text);
    if (!number || *number < 0) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() <= kFixedNumbers || numbers[0] != kSplitRules ||
      static_cast<size_t>(numbers[6]) > kMaxFields) {
    return std::nullopt;
  }
  CsvNumbering parsed{.may_be_unquoted = numbers[3] != 0,
                      .skips_initial_space = numbers[4] != 0,
                      .header_rows = numbers[5],
                      .width = static_cast<size_t>(numbers[6]),
                      .counts_empty_rows = numbers[7] != 0};
  if (numbers[2] != kNoQuote) parsed.quote = static_cast<char>(numbers[2]);
  for (const int64_t byte : std::span(numbers).subspan(kFixedNumbers)) {
    parsed.separator += static_cast<char>(byte);
  }
  return parsed;
}

TextOptions CsvNumbering::Impose(TextOptions options) const {
  options.syntax.separator = separator;
  options.syntax.quote = quote;
  options.syntax.skip_initial_space = skips_initial_space;
  options.quote_is_stated = !may_be_unquoted;
  options.empty_rows = counts_empty_rows ? EmptyRows::kKept : EmptyRows::kSkipped;
  if (options.columns.empty()) {
    options.header_rows = {header_rows};
    return options;
  }
  options.columns.resize(width);
  for (size_t i = 0; i < width; ++i) options.columns[i] = fmt::to_string(i);
  return options;
}

}  // namespace lakepact::source
