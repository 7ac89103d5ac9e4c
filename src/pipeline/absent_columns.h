#pragma once

#include <map>
#include <vector>

#include "pipeline/job.h"

namespace lakepact::pipeline {

/// Tells the nulls that an input gives from the columns that it lacks, which a merge leaves as they
/// are stored. A transformed column is lacking if all those that it is made from are.
class AbsentColumns {
 public:
  /// `job` outlives it.
  explicit AbsentColumns(const Job& job);

  /// Whether a row may lack a column that it need not have.
  bool any() const { return any_; }

  /// As `table::BatchRole::absent`, for the accepted rows. Thread-safe.
  std::map<int, columnar::Rows> In(const cast::Batch& batch, const Verdict& verdict) const;

 private:
  const Job& job_;
  /// For each input, the stored fields that its header lacks.
  std::vector<std::vector<int>> by_input_;
  bool any_ = false;
};

}  // namespace lakepact::pipeline
