#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "run/plan/text_flags.h"

namespace lakepact::app {

/// What opening a source has shown of its rows. With the plan, it is all that binding a job needs,
/// so a cluster sends it to its executors.
struct SliceTraits {
  /// The request's flags. A replay has added those of the runs that it repeats.
  TextFlags text;
  /// An operation column that the plan does not name: that of the runs which a replay repeats, or
  /// one that marks the deletes of a source table.
  std::string op_column;
  /// In a replay: the locations of the inputs that were loaded without an operation column.
  std::vector<std::string> without_operations;
  bool reads_table = false;
  /// The input of the target's earlier runs had decimal commas.
  bool had_decimal_commas = false;
  /// The masks that the values have been through already, as `table::SerializeMasks` gives them.
  std::string masks;
  /// The digests of the partitions that an overwrite replaces even if it has no rows for them.
  std::set<std::string> vacated_partitions;
  /// As in `rules::Context`.
  int64_t rows_of_whole = 0;
};

}  // namespace lakepact::app
