#pragma once

// One pass over the inputs of a `TableSource`.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/tables/table_source.h"

namespace lakepact::source {

/// Ends the location of rows that delete their keys, since their file may be an input too.
inline constexpr std::string_view kDeletesSuffix = "#deletes";

struct ColumnReader {
  TableSource::Opener open;
  /// Where each wanted column is in the batches that `open` leads to.
  std::vector<std::optional<size_t>> places;
};

/// The files and the holders outlive the scan.
struct TablePass {
  const TableFiles& files;
  const TableFiles& holders;
  /// The table's column, if any, for each of those that are wanted.
  std::vector<std::optional<size_t>> columns;
  ColumnReader own;
  ColumnReader borrowed;
  /// Which of the wanted columns is the operation.
  std::vector<size_t> operation_places;
  Operations operations;
};

/// Reads each holder once, however many inputs have rows in it.
std::unique_ptr<Scan> StartTablePass(TablePass pass);

/// Drops the rows that `file.only` leaves out. False if none is left.
bool KeepChosenRows(const TableFile& file, datafile::Batch& batch);

/// The position in its file of each row.
std::vector<int64_t> PositionsOf(const datafile::Batch& batch);

}  // namespace lakepact::source
