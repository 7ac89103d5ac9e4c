#pragma once

// Keeps the engines that read a view from harming the table, or from misreading it.

#include "lake/views/iceberg/options.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/table_metadata.h"
#include "schemas/paimon/options.h"

namespace lakepact::codes {
/// The Iceberg view lacks the properties that keep an Iceberg engine from writing to it, and its
/// maintenance from deleting the table's files.
inline constexpr Code kUnguardedView{"unguarded-view"};
}  // namespace lakepact::codes

namespace lakepact::publish {

/// Sets `gc.enabled=false`, for which Iceberg's expiry, purge and removal of orphans refuse a
/// table. The view's location is the table's folder, where they would take Paimon's files for
/// orphans. It also sends new data and metadata to a place that cannot be written, so that an
/// engine's commit fails. Its rows would never reach the table.
void GuardFiles(iceberg::TableMetadata& view);

/// False for a version by Java Paimon, which writes no properties.
bool AreFilesGuarded(const iceberg::TableMetadata& view);

/// Throws Error with kUnsupported if a view with position deletes is registered with Databricks,
/// or is written on one of its machines.
void RefuseUnappliedDeletes(const ViewOptions& view);

}  // namespace lakepact::publish
