#pragma once

// What a target remembers of its masks.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "lake/paimon/table/stored_masks.h"
#include "lakepact/file_system.h"
#include "sinks/connector.h"

namespace lakepact::pipeline {

/// Of a run that writes files: the masks that its rows have been through, serialized.
inline constexpr const char* kMasksProperty = "lakepact.stored-masks";

/// What the last run that wrote the files at `path` recorded; nullopt if they are no target.
std::optional<table::StoredMasks> MasksOfFiles(const std::string& path);

/// Throws Error with kSchemaMismatch if the files at `path` hold a column under another mask than
/// `fields` give it. If their last run recorded no masks, their values must look masked so. A table
/// refuses the same as it evolves.
void RequireMasksOfFiles(FileSystem& fs, const std::string& path,
                         const std::vector<contract::Field>& fields);

/// The masks that bind the writers of a table or of files; empty if there is no such target yet.
/// Files whose last run recorded no masks are taken to have those `assumed`.
table::StoredMasks MasksOfTarget(FileSystem& fs, const sink::Destination& target,
                                 const table::StoredMasks& assumed = {});

/// Hands `visit` the target's values that `masks` put under `strategy`, until it returns false. Of
/// files it reads only top-level columns.
void VisitStoredValues(FileSystem& fs, const sink::Destination& target,
                       const table::StoredMasks& masks, std::string_view strategy,
                       const std::function<bool(std::string_view)>& visit);

}  // namespace lakepact::pipeline
