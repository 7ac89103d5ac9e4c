#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::catalog {

// A REST catalog writes metadata files of its own, from the updates that it is sent. Its table, the
// entry, has the view's field ids, snapshot ids and manifest lists.

using Properties = std::map<std::string, std::string>;

struct PropertyChanges {
  Properties set;
  std::vector<std::string> removed;
};

/// An entry that follows a view keeps the properties that others have given it.
PropertyChanges PropertiesOfView(const iceberg::TableMetadata& view, Properties configured);
PropertyChanges PropertiesBetween(const iceberg::TableMetadata& before,
                                  const iceberg::TableMetadata& after);

/// The body of a request that stages a table, and creates nothing.
std::string StageRequest(const std::string& name, const iceberg::TableMetadata& view);

/// What a catalog can hold of a view.
enum class Holds {
  kEverything,
  /// As Nessie, which has history and tags of its own. It keeps only the snapshot that was added
  /// last, knows no ref but `main`, removes no snapshot, and renumbers a table's first schema.
  kCurrentSnapshot,
};

/// The body of a commit that creates the staged table.
std::string CreateRequest(const iceberg::TableMetadata& view, const std::string& staged_uuid,
                          const PropertyChanges& properties, Holds holds);

/// The body of a commit that makes `entry` show `view`, and fails if `entry` has changed meanwhile.
/// Nullopt if it shows the view already.
std::optional<std::string> UpdateRequest(const iceberg::TableMetadata& entry,
                                         const iceberg::TableMetadata& view,
                                         const PropertyChanges& properties, Holds holds);

bool HasSameSpec(const iceberg::TableMetadata& a, const iceberg::TableMetadata& b);

/// False if `entry` is of a table that has been dropped, or lacks the view's partition spec.
bool CanUpdate(const iceberg::TableMetadata& entry, const iceberg::TableMetadata& view);

/// Whether the current snapshot and the current schema of `entry` are the view's.
bool Shows(const iceberg::TableMetadata& entry, const iceberg::TableMetadata& view);

/// Whether `entry` has the view's current snapshot and column names, but other field ids or types.
bool HasAlteredSchemaOf(const iceberg::TableMetadata& entry, const iceberg::TableMetadata& view);

}  // namespace lakepact::catalog
