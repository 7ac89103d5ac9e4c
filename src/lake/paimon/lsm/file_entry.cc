#include "lake/paimon/lsm/file_entry.h"

#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::lsm {

paimon::DataFileMeta DescribeFile(const datafile::WrittenFile& file, int64_t schema_id) {
  return {.file_name = std::string(io::BaseName(file.path)),
          .file_size = file.size,
          .row_count = file.rows,
          .schema_id = schema_id,
          .creation_time = NowMillis(),
          .delete_row_count = 0,
          .file_source = 0};
}

std::vector<paimon::ColumnStats> ToPaimonStats(std::span<const datafile::ColumnStats> columns) {
  std::vector<paimon::ColumnStats> result;
  result.reserve(columns.size());
  for (const datafile::ColumnStats& column : columns) {
    // Java orders NaN above all numbers, so it would prune the file wrongly by these bounds.
    result.push_back({.min = column.has_nan ? Datum() : column.min,
                      .max = column.has_nan ? Datum() : column.max,
                      .null_count = column.null_count});
  }
  return result;
}

}  // namespace lakepact::lsm
