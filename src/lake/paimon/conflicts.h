#pragma once

#include <optional>
#include <span>
#include <string>

#include "lake/paimon/commit.h"

namespace lakepact::paimon {

/// Why `request` no longer fits the table at `parent`, whose files `manifests` list; nullopt if it
/// still does.
std::optional<std::string> FindConflict(const Store& store, const CommitRequest& request,
                                        const std::optional<Snapshot>& parent,
                                        std::span<const ManifestFileMeta> manifests);

}  // namespace lakepact::paimon
