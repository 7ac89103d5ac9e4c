#pragma once

// Runs the upkeep of key tables on a cluster's executors, so that the driver reads no rows.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/lsm/delete_vectors.h"
#include "lake/paimon/lsm/rewrite.h"
#include "support/tasks/step.h"

namespace lakepact::lsm {

/// As `FindNewDeleteVectors`, or with `only_added` as `FindDeleteVectorsOf(added, kept)`.
DeleteVectors FindSupersededOn(distributed::Cluster& cluster, const paimon::DataFiles& data,
                               std::span<const paimon::ManifestEntry> kept,
                               std::span<const paimon::ManifestEntry> added, bool only_added);

/// `RewriteFiles` for each of `rewrites`, which have no `keep`.
std::vector<std::vector<paimon::ManifestEntry>> RewriteOn(distributed::Cluster& cluster,
                                                          const paimon::DataFiles& data,
                                                          std::span<const Rewrite> rewrites);

/// The executor's end of both. Nullopt if the call is for neither.
std::optional<std::string> ServeUpkeep(const distributed::Worker& worker,
                                       const distributed::Call& call);

}  // namespace lakepact::lsm
