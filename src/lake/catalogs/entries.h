#pragma once

// What the catalogs share in reading and writing an entry.

#include <map>
#include <string>
#include <string_view>

#include "lake/catalogs/catalog.h"

namespace lakepact::catalog {

/// Of a Hive or Glue table.
using Parameters = std::map<std::string, std::string>;

/// Whether an entry that points to `metadata_location`, for a table at `table_location`, follows
/// the view that `version` is of. A UUID cannot tell, since a copy of a warehouse has the same.
bool IsOwnEntry(std::string_view metadata_location, std::string_view table_location,
                const Version& version);

/// Throws Error with kAlreadyExists. `location` is where the entry points, or empty.
[[noreturn]] void ThrowForeignEntry(const TableName& name, std::string_view location);

/// Makes the parameters of a Hive or Glue table point to `version`, and keeps all others.
void PointTo(const Version& version, Parameters& parameters);

/// As Hive and Glue spell a column's type. Readers take the real one from the metadata file.
std::string HiveType(const iceberg::Type& type);

/// Throws Error with kUnsupported unless the parameters are those of an Iceberg table.
Entry EntryOf(const TableName& name, Parameters parameters);

/// Whether a commit from the file `base` to `next` has landed, if its reply did not say so and the
/// entry now has `parameters`. `base` is empty for a creation. `was_refused` says that no request
/// of the commit can still land. Throws Error with kCommitUnknown if that does not settle it.
bool HasLanded(const TableName& name, Parameters parameters, const std::string& base,
               const std::string& next, bool was_refused);

[[noreturn]] void ThrowCommitUnknown(const TableName& name, std::string_view cause);

}  // namespace lakepact::catalog
