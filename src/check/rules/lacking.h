#pragma once

#include <vector>

#include "check/cast/typed_source.h"
#include "contract/model.h"

namespace lakepact::rules {

/// Finds the rows whose file or record lacks a top-level column, for which a merge keeps the stored
/// value.
class Lacking {
 public:
  /// `source` has the fields of `asset`, and no running scan.
  Lacking(const contract::Asset& asset, const cast::TypedSource& source, int column);

  /// False only if no row lacks it.
  bool possible() const { return possible_; }

  /// `place` is the column's among those that the scan asked for. Thread-safe.
  columnar::Rows In(const cast::Batch& batch, size_t place) const;

 private:
  int column_;
  /// Transformed rows say for themselves what they lack, and may hold a default there.
  bool transformed_;
  bool possible_;
  std::vector<bool> by_input_;
};

}  // namespace lakepact::rules
