#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lakepact/iceberg/table.h"
#include "lakepact/predicate.h"

namespace lakepact::scan {

/// The rows of an Iceberg table at one snapshot. Thread-safe.
class IcebergScan {
 public:
  /// Gives the next batch, or null at the end. For one thread.
  using Reader = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  /// Throws as `Table::SelectSnapshot` does.
  IcebergScan(iceberg::Table table, iceberg::SnapshotSelector snapshot);

  /// With field ids.
  std::shared_ptr<arrow::Schema> schema() const;
  std::optional<int64_t> estimated_rows() const { return estimated_rows_; }

  /// Plans a pass over the columns at these indexes, of which text may be dictionary-encoded.
  /// `filter` only skips files and row groups. The result makes a reader for each thread; between
  /// them the readers give every row once.
  std::function<Reader()> Start(const std::vector<int>& columns, const Predicate& filter) const;

 private:
  iceberg::Table table_;
  iceberg::SnapshotSelector snapshot_;
  std::optional<int64_t> estimated_rows_;
};

}  // namespace lakepact::scan
