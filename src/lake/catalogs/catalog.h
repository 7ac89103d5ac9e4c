#pragma once

// A catalog holds one entry for a table, which follows the table's Iceberg view.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::catalog {

enum class Kind { kHive, kGlue, kRest };

struct Settings {
  Kind kind = Kind::kHive;
  /// The table's `metadata.iceberg.*` options, under those names.
  std::map<std::string, std::string> options;
  /// The longest wait for a connection or for one reply.
  std::chrono::milliseconds timeout{};
};

/// One published metadata file.
struct Version {
  /// The file's URI.
  std::string location;
  iceberg::TableMetadata metadata;
};

/// The view that an entry is to show.
struct View {
  /// The entry's name.
  std::string database;
  std::string table;
  /// Reads the newest version from storage. Call it after each read of the entry, and write only if
  /// the entry is still as it was read. The entry then never moves backwards, whoever races.
  std::function<Version()> newest;
};

class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Brings the entry up to the newest version, and creates it and its database if need be. Safe to
  /// race and to repeat. Throws Error with kAlreadyExists if the entry is another table's,
  /// kConflict if other writers keep it busy, kIo if the catalog is down or refuses, kUnsupported
  /// or kInvalidArgument. Messages name the catalog and hold no credential.
  virtual void Register(const View& view) = 0;
};

/// Cheap: checks the options, and leaves the network, files and credentials to `Register`. Throws
/// Error with kInvalidArgument or kUnsupported, naming the option.
std::unique_ptr<Catalog> Open(const Settings& settings);

// What follows is for implementations.

/// Whether an entry that points to `metadata_location`, for a table at `table_location`, follows
/// the view that `version` is of. A UUID cannot tell, since a copy of a warehouse has the same.
bool IsOwnEntry(std::string_view metadata_location, std::string_view table_location,
                const Version& version);

/// Throws Error with kAlreadyExists. `location` is where the entry points, or empty.
[[noreturn]] void ThrowForeignEntry(const View& view, std::string_view location);

/// Makes the parameters of a Hive or Glue table point to `version`, and keeps all others.
void PointTo(const Version& version, std::map<std::string, std::string>& parameters);

/// As Hive and Glue spell a column's type. Readers take the real one from the metadata file.
std::string HiveType(const iceberg::Type& type);

}  // namespace lakepact::catalog
