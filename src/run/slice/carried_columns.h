#pragma once

// What a contract's transformations do to a source table's columns and deletes.

#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"

namespace lakepact::app {

/// For each of the asset's columns `names`, which of `columns` gives it its values, through any
/// renames. Nullopt if one has no such column, or if a step changes its values.
std::optional<std::vector<size_t>> FindCarriedColumns(const contract::Asset& asset,
                                                      const std::vector<std::string>& names,
                                                      const std::vector<std::string>& columns);

/// The keyword of a step that may drop or repeat a row that deletes its key, or else empty.
/// `own_operations` says that the contract names the operation column.
std::string FindStepThatLosesDeletes(const contract::Asset& asset, bool own_operations);

}  // namespace lakepact::app
