#pragma once

// Tells whose a view is, and how much of it still describes the Paimon table.

#include <optional>
#include <string>

#include "lake/paimon/store.h"
#include "lake/views/iceberg/view_folder.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// Marks a snapshot as lakepact's, and as made from `source` under the `Rule` of that name.
void Stamp(iceberg::Snapshot& snapshot, const paimon::Snapshot& source, const std::string& rule);

/// False also for a snapshot that does not say, as those of Java Paimon up to 2.0.
bool IsMadeFrom(const iceberg::Snapshot& snapshot, const paimon::Snapshot& commit);

/// Whether lakepact made this snapshot, rather than Java Paimon.
bool IsStamped(const iceberg::Snapshot& snapshot);

/// The newest snapshot of the view that lakepact made under `rule` from a commit which the table
/// still has, or null. It and those before it can be built on.
const iceberg::Snapshot* FindAnchor(const paimon::Store& store, const iceberg::TableMetadata& view,
                                    const std::string& rule);

/// Whether the view is of a table of this name that was dropped before `first_schema` was made.
bool IsOfDroppedTable(const iceberg::TableMetadata& view, const paimon::TableSchema& first_schema);

/// Whether the view's location is the table's, however it is spelled.
bool HasSameLocation(const paimon::Store& store, const iceberg::TableMetadata& view);

/// The newest version in `listing`; nullopt if there is none, or it is gone. Throws Error with
/// kAlreadyExists unless it is a view of this table or of an earlier one of the same name.
std::optional<iceberg::TableMetadata> ReadOwnView(
    const paimon::Store& store, const ViewFolder& folder, const Listing& listing,
    iceberg::History history = iceberg::History::kAll);

struct SoundView {
  std::optional<iceberg::TableMetadata> view;
  /// The newest version is damaged, so `view` is an earlier one, or there is none.
  bool needs_rebuilding = false;
};

/// As `ReadOwnView`, but passes over damaged versions. If all are, it throws Error with kCorrupt
/// unless the folder's other files show that lakepact wrote them.
SoundView ReadSoundView(const paimon::Store& store, const ViewFolder& folder, Listing listing,
                        iceberg::History history = iceberg::History::kAll);

/// The same for every publisher of one table, so that racing first versions agree.
std::string TableUuid(const paimon::Store& store, const paimon::TableSchema& first_schema);

}  // namespace lakepact::publish
