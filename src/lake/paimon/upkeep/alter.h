#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"

namespace lakepact::upkeep {

/// Columns are named by path, such as `stops[].berth`, as the table has them before the change.
struct Alteration {
  paimon::Options set;
  std::vector<std::string> unset;
  /// Each one's name is its path after the other changes.
  std::vector<DataField> added;
  /// To the new name alone, without its parents.
  std::map<std::string, std::string> renamed;
  std::vector<std::string> dropped;
  std::map<std::string, DataType> widened;
  std::vector<std::string> made_nullable;
};

/// Stores one new schema with all the changes, and returns its id, or nullopt if nothing differs.
/// After a lost race it applies them to the winner's schema. Throws Error with kInvalidArgument or
/// kUnsupported for a change after which a file would be misread or lakepact could not write.
std::optional<int64_t> Alter(const paimon::Store& store, const Alteration& alteration,
                             Diagnostics& findings);

}  // namespace lakepact::upkeep
