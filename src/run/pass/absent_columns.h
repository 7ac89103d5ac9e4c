#pragma once

#include <map>
#include <vector>

#include "check/rules/lacking.h"
#include "run/pass/job.h"

namespace lakepact::pipeline {

/// Tells the nulls that an input gives from the columns that it lacks, which a merge leaves as they
/// are stored. A transformed column is lacking if all those that it is made from are.
class AbsentColumns {
 public:
  /// `job` outlives it.
  explicit AbsentColumns(const Job& job);

  /// Whether a row may lack a column that it need not have.
  bool any() const { return !lacking_.empty(); }

  /// As `table::BatchRole::absent`, for the accepted rows. Thread-safe.
  std::map<int, columnar::Rows> In(const cast::Batch& batch, const Verdict& verdict) const;

 private:
  const Job& job_;
  /// By column, for those that some row may lack.
  std::map<int, rules::Lacking> lacking_;
};

}  // namespace lakepact::pipeline
