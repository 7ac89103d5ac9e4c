#pragma once

#include "lake/views/iceberg/options.h"
#include "lake/views/iceberg/view_folder.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// Drops the untagged snapshots below `first_kept`, and the oldest that `options` no longer
/// keep. The current one stays. Rewrites the snapshot log to match.
void ExpireSnapshots(iceberg::TableMetadata& view, const ViewOptions& options, int64_t first_kept);

/// Deletes old versions, and the files that neither a snapshot of `newest` nor the current
/// snapshot of a kept version needs, those left by failed publications included. Delete files
/// wait for the grace period first. `newest` is the last version in `listing`.
void DeleteOldFiles(const ViewFolder& folder, const Listing& listing,
                    const iceberg::TableMetadata& newest, const ViewOptions& options);

/// Deletes the versions up to the last whose current snapshot `newest` does not list, and all files
/// that no snapshot of `newest` needs, but for those of a publication in progress.
void DeleteAllUnlisted(const ViewFolder& folder, const Listing& listing,
                       const iceberg::TableMetadata& newest);

}  // namespace lakepact::publish
