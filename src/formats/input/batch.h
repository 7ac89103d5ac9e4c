#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::source {

/// Asks a JSON input for the text of each record, in place of a column. No key is spelt so.
inline constexpr std::string_view kWholeRecord = "\xFF";
/// Asks a CSV input for the text of each record as it is written, when it is the only column.
inline constexpr std::string_view kRecordText = "\xFE";

/// A record that could not be split into values, such as a ragged CSV line. It keeps its place in
/// the batch, with nulls in every column.
struct MalformedRow {
  int64_t index = 0;
  /// Holds no value from the data.
  std::string reason;
  std::string text;
};

/// Rows of one input, in order.
struct Batch {
  /// An index into `Source::inputs()`.
  int input = 0;
  /// The number of the first row among the input's records, from 1.
  int64_t first_row = 1;
  int64_t rows = 0;
  /// One per column asked for; null where the input lacks it. Text formats give utf8 arrays that
  /// may hold invalid UTF-8, with nested values as JSON text. Typed formats give their own types,
  /// perhaps dictionary-encoded.
  std::vector<std::shared_ptr<arrow::Array>> columns;
  /// In row order.
  std::vector<MalformedRow> malformed;
  /// Each row's number, if records between them are left out; otherwise empty.
  std::vector<int64_t> row_numbers;
  /// Empty, or for each column the rows whose record lacks it, as a JSON record may. They are null.
  std::vector<std::vector<int32_t>> lacking;
  /// The same for transformed rows that lack a column because their record has only some of those
  /// that it is computed from.
  std::vector<std::vector<int32_t>> incomplete;

  int64_t RowNumber(int64_t index) const {
    return row_numbers.empty() ? first_row + index : row_numbers[index];
  }
};

}  // namespace lakepact::source
