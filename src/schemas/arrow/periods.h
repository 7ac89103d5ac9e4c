#pragma once

#include <memory>
#include <vector>

#include "schemas/table/periods.h"
#include "support/columnar/arrays.h"

namespace lakepact::table {

/// The period of each date or timestamp, in the type of `PartitionColumn::Field`: the hour
/// `2024-01-31-08`, the day as a date, the month `2024-01` or the year 2024. An instant counts in
/// UTC, and null gives null. For kValue it is `times`, of whatever type.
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
