#pragma once

#include <optional>
#include <string>

#include "lake/paimon/store.h"
#include "lake/paimon/table/stored_masks.h"

namespace lakepact::app {

/// The mask `hash` or `encrypt` that values of the field at `path` had in a table from which runs
/// copied them, directly or through other tables. A table need not have noted that. `store` has an
/// absolute root.
std::optional<table::StoredMask> FindCopiedMask(const paimon::Store& store,
                                                const std::string& path);

}  // namespace lakepact::app
