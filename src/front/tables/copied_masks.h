#pragma once

#include <optional>
#include <string>

#include "lake/paimon/store.h"
#include "lake/paimon/table/stored_masks.h"

namespace lakepact::app {

/// The mask `hash` or `encrypt` that values of the field at `path` came with: from a table that
/// runs have read, directly or through others, or by any way from a table or a target of files in
/// the same warehouse. A table need not have noted that. `store` has an absolute root.
std::optional<table::StoredMask> FindCopiedMask(const paimon::Store& store,
                                                const std::string& path);

}  // namespace lakepact::app
