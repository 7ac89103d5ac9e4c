#pragma once

#include <vector>

#include "sinks/merge/change_order.h"
#include "sinks/merge/key_groups.h"

namespace lakepact::sink {

/// What a target of files holds of some keys after a merge. Either may be null.
struct MergedRows {
  BatchPtr rows;
  /// Among these are the deletes that a late change must not undo, with their key and order alone.
  BatchPtr remembered;
};

/// Applies each key's changes as if the inputs were loaded one by one.
MergedRows MergeKeys(const KeyRows& input, const std::vector<int>& key,
                     const table::ChangeOrder& columns, ArrivalOrder& arrivals);

}  // namespace lakepact::sink
