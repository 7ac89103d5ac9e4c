#pragma once

// What decides which number each record of a CSV file gets, besides its bytes. Some of it is found
// by looking for a contract's names, so another contract may number the same file in another way.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/input/text_options.h"

namespace lakepact::source {

struct CsvHeader;

/// The `Input::numbering` of a file in which `options` have found `header`.
std::string DescribeNumbering(const CsvHeader& header, const TextOptions& options);

/// The part of that which flags and names decide. Of the rest of the dialect it has only a digest.
struct CsvNumbering {
  /// Nullopt unless `DescribeNumbering` gave the text.
  static std::optional<CsvNumbering> Parse(std::string_view numbering);

  /// `options`, changed so that they number a file in this way.
  TextOptions Impose(TextOptions options) const;

  std::string separator;
  std::optional<char> quote;
  /// As `CsvSyntax::unquoted_width`.
  bool may_be_unquoted = false;
  bool skips_initial_space = false;
  /// How many rows lie before the first record, and how many fields a record has.
  int64_t header_rows = 0;
  size_t width = 0;
  /// A line of only separators takes a number.
  bool counts_empty_rows = false;
};

}  // namespace lakepact::source
