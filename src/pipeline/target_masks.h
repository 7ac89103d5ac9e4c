#pragma once

// What a target remembers of its masks.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "lakepact/file_system.h"
#include "table/stored_masks.h"
#include "target/target.h"

namespace lakepact::pipeline {

/// Of a run that writes files: the masks that its rows have been through, serialized.
inline constexpr const char* kMasksProperty = "lakepact.stored-masks";
/// Of any run: what `ListMasks` gives.
inline constexpr const char* kMaskListProperty = "lakepact.masks";

/// What the last run that wrote the files at `path` recorded; nullopt if they are no target.
std::optional<table::StoredMasks> MasksOfFiles(const std::string& path);

/// Throws Error with kSchemaMismatch if the files at `path` hold a column under another mask than
/// `fields` give it. A table refuses that as it evolves.
void RequireMasksOfFiles(const std::string& path, const std::vector<contract::Field>& fields);

/// The masks that bind the writers of a table or of files; empty if there is no such target yet.
table::StoredMasks MasksOfTarget(FileSystem& fs, const target::Destination& target);

/// Hands the target's values under the mask `strategy` to `visit`, until that returns false.
void VisitStoredValues(FileSystem& fs, const target::Destination& target, std::string_view strategy,
                       const std::function<bool(std::string_view)>& visit);

}  // namespace lakepact::pipeline
