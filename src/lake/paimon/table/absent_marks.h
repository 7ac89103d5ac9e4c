#pragma once

// Which columns the input of each written row lacks. The marks are the last column of the rows, so
// that they stay with them through sorting: bytes with a bit for each of the table's columns.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <optional>
#include <vector>

#include "lake/paimon/table/key_plan.h"
#include "support/columnar/select.h"

namespace lakepact::table {

/// The marks for a batch of `rows` rows that has this role.
columnar::ArrayPtr MarkAbsent(const Binding& binding, const BatchRole& role, int64_t rows);

class AbsentMarks {
 public:
  /// The arguments outlive it. `rows` have marks if the plan says so.
  AbsentMarks(const KeyPlan& plan, const arrow::RecordBatch& rows);

  /// Those that some row lacks and may take from the stored row, which an ordering column may not.
  const std::vector<int>& columns() const { return columns_; }
  /// Some row lacks some column, of either kind.
  bool any() const { return any_; }
  bool Lacks(int64_t row, int column) const;

  BatchPtr Unmarked(const BatchPtr& rows) const;

 private:
  std::optional<columnar::ValueBytes> marks_;
  std::vector<bool> never_given_;
  std::vector<int> columns_;
  bool any_ = false;
};

}  // namespace lakepact::table
