#pragma once

// The JSON of a table's snapshots. Every commit reads and writes all of them, and there may be
// thousands, so they pass through no JSON tree.

#include <string>
#include <string_view>

#include "base/json.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::iceberg {

/// Reads the snapshots and the snapshot log of a metadata file into `table`, and returns the other
/// members as an object. Throws Error with kCorrupt.
Json TakeSnapshots(std::string_view text, TableMetadata& table);

/// Appends the members `snapshots` and `snapshot-log`, each after a comma.
void AppendSnapshots(const TableMetadata& table, std::string& out);

/// As table metadata of the format `version` holds it.
Json SnapshotToJson(const Snapshot& snapshot, int version);

}  // namespace lakepact::iceberg
