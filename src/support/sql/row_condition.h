#pragma once

#include <arrow/type_fwd.h>
#include <memory>
#include <string_view>
#include <vector>

#include "lakepact/predicate.h"
#include "support/columnar/arrays.h"

namespace lakepact::sql {

/// A user's condition on one row, as in a WHERE clause. Thread-safe.
class RowCondition {
 public:
  /// `schema` has the table's columns, with their ids as in a data file. Throws Error with
  /// kInvalidSql if `text` is anything but one expression on them, or if it looks at other rows.
  RowCondition(const std::shared_ptr<arrow::Schema>& schema, std::string_view text);
  RowCondition(RowCondition&&) noexcept;
  ~RowCondition();

  /// Indexes into the schema, ascending, among which are all the columns that it reads.
  const std::vector<int>& columns() const;

  /// Passes every row that the condition does, and perhaps more: for skipping files.
  const Predicate& pruning() const;

  /// The rows for which it is true; null does not count. `batch` has at least `columns()`, by name
  /// and in any order, and its text may be dictionary-encoded. Throws Error with kQueryFailed.
  columnar::Rows Matching(const arrow::RecordBatch& batch) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::sql
