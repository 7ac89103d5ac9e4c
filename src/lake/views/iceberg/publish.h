#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "schemas/paimon/schema.h"

namespace lakepact::codes {
/// The view is published, but its entry in a catalog could not be brought up to it.
inline constexpr Code kCatalogBehind{"catalog-behind"};
}  // namespace lakepact::codes

namespace lakepact::publish {

/// Also a base of a `FileSystem` that may only pretend to write. No catalog then hears of a view.
class Rehearsal {
 public:
  virtual ~Rehearsal() = default;
  virtual bool pretends() const = 0;
};

/// Checks the `metadata.iceberg.*` entries among a table's options. Throws Error with
/// kInvalidArgument or kUnsupported, naming the option.
void ValidateOptions(const std::map<std::string, std::string>& options);

/// Checks, before a table is created or written, that `Publish` can serve it: the options and,
/// if they ask for a view, that Iceberg readers would read every column rightly and that no other
/// Iceberg table, nor a view of a higher format version, is at the view's location. Throws Error
/// with kInvalidArgument, kUnsupported or kAlreadyExists.
void ValidateTable(FileSystem& fs, const std::string& table_path,
                   std::span<const paimon::DataField> fields,
                   const std::map<std::string, std::string>& options);

/// As `ValidateTable`, for an existing table that is about to take `schema`. Also checks its merge
/// engine and its live files.
void ValidateChange(FileSystem& fs, const std::string& table_path,
                    const paimon::TableSchema& schema);

/// Brings the Iceberg view of the Paimon table at `table_path` up to its newest snapshot. Safe to
/// race, and to repeat after a failure at any point. Returns the current metadata file's absolute
/// path, or nullopt if the table has no view or no snapshot. Throws Error with kAlreadyExists if
/// another Iceberg table is at the view's location, kUnsupported, kCorrupt or kIo. Then brings the
/// view's entry in a catalog up to date, or throws with kCatalogBehind and deletes no file.
std::optional<std::string> Publish(FileSystem& fs, const std::string& table_path);

/// As `Publish`, but does not wait for a catalog, and so deletes nothing that an entry may need.
void PublishUnregistered(FileSystem& fs, const std::string& table_path);

/// What to tell a user when `Publish` has thrown: `lead`, what is behind and why, and `advice`.
Diagnostic DescribeFailure(Code code, const Error& error, std::string_view lead,
                           std::string_view advice);

/// How many rows the view masks in each data file that has any, by bare file name, as of the
/// snapshot that it shows. Reads metadata only. Nullopt unless the table has an exact view.
std::optional<std::map<std::string, int64_t>> CountMaskedRows(FileSystem& fs,
                                                              const std::string& table_path);

}  // namespace lakepact::publish
