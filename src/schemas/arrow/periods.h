#pragma once

#include <memory>
#include <vector>

#include "schemas/table/periods.h"
#include "support/columnar/arrays.h"

namespace lakepact::table {

/// The period of each date or timestamp, as text: `2024-01-31-08`, `2024-01-31`, `2024-01` or
/// `2024`. An instant counts in UTC, and null gives null. For kValue it is `times`, of any type.
columnar::ArrayPtr PeriodsOf(const columnar::ArrayPtr& times, Period period);

/// Computes the derived columns of batches. Thread-safe.
class PeriodFiller {
 public:
  PeriodFiller() = default;
  /// Batches begin with `fields`, which include the derived columns.
  PeriodFiller(const PartitionColumns& columns, const std::vector<DataField>& fields);

  /// Replaces whatever the derived columns hold.
  std::shared_ptr<arrow::RecordBatch> Fill(std::shared_ptr<arrow::RecordBatch> rows) const;

 private:
  struct Step {
    int from = 0;
    int to = 0;
    Period period = Period::kValue;
  };
  std::vector<Step> steps_;
};

}  // namespace lakepact::table
