#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/input/text_options.h"
#include "formats/text/text_buffer.h"

namespace lakepact::source {

struct CsvHeader {
  /// With everything decided that the options left open.
  CsvSyntax syntax;
  std::vector<std::string> names;
  /// The header's rows as they are written, without their line ends.
  std::vector<std::string> written;
  /// The number of fields in a record: more than the names if each line ends in a separator.
  size_t width = 0;
  /// The writer quotes every field, even numbers, so `""` is its only way to write null.
  bool quotes_all = false;
  /// How much of the file lies before the first record.
  int64_t rows = 0;
  int64_t lines = 0;
};

/// Finds the header, below a title or a `sep=` line if need be, and leaves `buffer` after it.
/// `separator` is the one to try first. Throws Error with kCorrupt, kWrongEncoding or
/// kDataAboveHeader.
CsvHeader TakeCsvHeader(TextBuffer& buffer, char separator, const TextOptions& options);

}  // namespace lakepact::source
