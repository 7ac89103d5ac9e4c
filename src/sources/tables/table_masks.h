#pragma once

// The masks that the values in a table already have.

#include <optional>
#include <string>

#include "lakepact/file_system.h"
#include "schemas/table/masks.h"

namespace lakepact::source {

/// Nullopt unless a Paimon table lies at `root`. A quarantine that records no masks of its own has
/// those of its table.
std::optional<table::StoredMasks> MasksAt(FileSystem& fs, const std::string& root);

/// The masks of the Paimon table that has this data file. Its Iceberg view has the same files.
table::StoredMasks MasksBehindFile(FileSystem& fs, const std::string& file);

}  // namespace lakepact::source
