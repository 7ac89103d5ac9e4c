#pragma once

// The JSON of a table's snapshots. Every commit reads and writes all of them, and there may be
// thousands, so they pass through no JSON tree.

#include <string>
#include <string_view>

#include "lakepact/iceberg/table_metadata.h"
#include "support/base/json.h"

namespace lakepact::iceberg {

/// How much of a table's history is needed.
enum class History { kAll, kCurrentSnapshot };

/// Reads the snapshots and the snapshot log of a metadata file into `table`, and returns the other
/// members as an object. Throws Error with kCorrupt.
Json TakeSnapshots(std::string_view text, TableMetadata& table, History history = History::kAll);

/// As `TableMetadata::FromJson`. Without all of the history it must not be written back.
TableMetadata ReadMetadata(std::string_view json, std::string_view path, History history);

/// Appends the members `snapshots` and `snapshot-log`, each after a comma.
void AppendSnapshots(const TableMetadata& table, std::string& out);

/// As table metadata of the format `version` holds it.
Json SnapshotToJson(const Snapshot& snapshot, int version);

}  // namespace lakepact::iceberg
