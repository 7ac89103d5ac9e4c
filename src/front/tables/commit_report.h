#pragma once

// What every `table` command that commits does around its change.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"

namespace lakepact::app {

struct CommitReport {
  /// `database.name`.
  std::string table;
  /// The command changed the table.
  bool committed = false;
  /// The table has an Iceberg view, and it is current.
  bool published = false;
  bool publishing_failed = false;
  /// The snapshot that the command made, or else the table's newest.
  std::optional<int64_t> snapshot_id;
  std::optional<std::string> iceberg_metadata;
  /// Further keys of the report, such as `rows_deleted`.
  std::vector<std::pair<std::string, int64_t>> counts;
};

/// Catches the Iceberg view up, calls `change`, and publishes again. `change` sets `committed`, and
/// may set `snapshot_id` and `counts`; what it throws passes through. A failure to publish is a
/// finding with kPublishFailed.
CommitReport CommitAndPublish(const paimon::Store& store, std::string table,
                              const std::function<void(CommitReport&)>& change,
                              Diagnostics& findings);

/// The same for a change that adds a snapshot, after which the table does its upkeep.
CommitReport CommitAndMaintain(const paimon::Store& store, std::string table,
                               const std::function<void(CommitReport&)>& change,
                               Diagnostics& findings);

}  // namespace lakepact::app
