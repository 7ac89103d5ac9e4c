#pragma once

#include <vector>

#include "sinks/target/change_order.h"
#include "sinks/target/key_groups.h"

namespace lakepact::target {

/// What a target of files holds of some keys after a merge. Either may be null.
struct MergedRows {
  BatchPtr rows;
  /// Among these are the deletes that a late change must not undo, with their key and order alone.
  BatchPtr remembered;
};

/// Applies each key's changes as if the inputs were loaded one by one.
MergedRows MergeKeys(const KeyRows& input, const std::vector<int>& key,
                     const table::ChangeOrder& columns, ArrivalOrder& arrivals);

}  // namespace lakepact::target
