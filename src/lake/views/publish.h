#pragma once

// Checks and publishes all the views of a table.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "schemas/paimon/schema.h"

namespace lakepact::codes {
/// The Iceberg view is published, but its entry in a catalog could not be updated.
inline constexpr Code kCatalogBehind{"catalog-behind"};
}  // namespace lakepact::codes

namespace lakepact::publish {

/// The `title` of the Iceberg view, whose location is its current metadata file.
inline constexpr std::string_view kIcebergView = "Iceberg";

/// Where readers find a table's views.
struct Published {
  /// Absolute paths, by the view's `title`.
  std::map<std::string_view, std::string> locations;

  /// Nullopt if the table has no such view, or no snapshot.
  std::optional<std::string> Of(std::string_view view) const;
};

/// Checks the views' entries among a table's options. Throws Error with kInvalidArgument or
/// kUnsupported, naming the option.
void ValidateOptions(const std::map<std::string, std::string>& options);

/// Checks, before a table is created or written, that `Publish` can serve it: the options and, for
/// each view that they ask for, that its readers would read every column rightly and that no other
/// table is at its location. Throws Error with kInvalidArgument, kUnsupported or kAlreadyExists.
void ValidateTable(FileSystem& fs, const std::string& table_path, std::span<const DataField> fields,
                   const std::map<std::string, std::string>& options);

/// As `ValidateTable`, for an existing table that is about to take `schema`. Also checks its merge
/// engine and its live files.
void ValidateChange(FileSystem& fs, const std::string& table_path,
                    const paimon::TableSchema& schema);

/// Brings the views of the Paimon table at `table_path` up to its newest snapshot. Safe to race,
/// and to repeat after a failure at any point. Throws Error with kAlreadyExists if another table is
/// at a view's location, kUnsupported, kCorrupt or kIo. Then brings a view's entry in a catalog up
/// to date, or throws with kCatalogBehind and deletes no file.
Published Publish(FileSystem& fs, const std::string& table_path);

/// As `Publish`, but does not wait for a catalog, and so deletes nothing that an entry may need.
void PublishUnregistered(FileSystem& fs, const std::string& table_path);

/// Writes the views afresh, with no file of the present ones. Each keeps its identity, as far as
/// that can be read. No catalog is told. Throws as `Publish` does.
void RebuildView(const paimon::Store& store);

/// What to tell a user when `Publish` has thrown: `lead`, what is behind and why, and `advice`.
Diagnostic DescribeFailure(Code code, const Error& error, std::string_view lead,
                           std::string_view advice);

}  // namespace lakepact::publish
