#pragma once

// A catalog holds one entry for each table. A writer of an Iceberg table loads the entry and
// commits to it. For a Paimon table the entry only follows the Iceberg view, which is called
// registering.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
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

struct TableName {
  std::string database;
  std::string table;
};

/// What a catalog holds of an Iceberg table.
struct Entry {
  /// The URI of the current metadata file. A REST catalog need not tell it.
  std::string metadata_location;
  /// Only a REST catalog sends it. Otherwise read the file.
  std::optional<iceberg::TableMetadata> metadata;
};

/// Reads a view's newest version from storage. Call it after each read of the entry, and write only
/// if the entry is still as it was read. The entry then never moves backwards, whoever races.
using NewestVersion = std::function<Version()>;

/// Not thread-safe. Each method throws Error with kIo if the catalog is down or refuses, and with
/// kUnsupported or kInvalidArgument. Messages name the catalog and hold no credential.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Nullopt if there is no such table. Throws Error with kUnsupported if it is not Iceberg's.
  virtual std::optional<Entry> Load(const TableName& name) = 0;

  /// Moves the entry from `base`, which `Load` gave, to `next`. Without a `base` it creates the
  /// entry, and its database if need be. False if another writer came first. Throws Error with
  /// kCommitUnknown if the commit may have landed or may yet land, and no file may be deleted then.
  /// Hive and Glue point to the file at `next.location`. A REST catalog writes its own, from the
  /// changes to schemas, snapshots, refs and properties; a new partition spec is refused.
  [[nodiscard]] virtual bool Commit(const TableName& name, const std::optional<Entry>& base,
                                    const Version& next) = 0;

  /// Brings the entry up to a view's newest version, and creates it and its database if need be.
  /// Safe to race and to repeat. Throws Error with kAlreadyExists if the entry is another table's,
  /// and kConflict if other writers keep it busy.
  virtual void Register(const TableName& name, const NewestVersion& newest) = 0;

  /// Removes the entry, and none of its files. A missing entry is no error.
  virtual void Remove(const TableName& name) = 0;
};

/// Cheap: checks the options, and leaves the network, files and credentials to each call. Throws
/// Error with kInvalidArgument or kUnsupported, naming the option.
std::unique_ptr<Catalog> Open(const Settings& settings);

}  // namespace lakepact::catalog
