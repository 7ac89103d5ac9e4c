#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lake/rows/row_order.h"

namespace lakepact::lsm {

/// Gives the batches of a sorted run, and then null. Keys ascend strictly from row to row and from
/// batch to batch. For one thread at a time.
using RunStream = std::function<std::shared_ptr<arrow::RecordBatch>()>;

struct MergeOptions {
  RowOrder order;
  /// The `_VALUE_KIND` column, if a key whose newest version is a retraction is to be left out.
  std::optional<int> drop_retractions;
  /// Told of each row that loses to a newer version.
  std::function<void(const arrow::RecordBatch& batch, int64_t row)> on_superseded;
};

/// The newest version of each key in `runs`; of two equal versions, that of the later run. The runs
/// have the same columns, of which text may be dictionary-encoded in any batch, as in the result.
/// Holds one batch for each run.
RunStream Merge(std::vector<RunStream> runs, MergeOptions options);

}  // namespace lakepact::lsm
