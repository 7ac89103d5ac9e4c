#pragma once

// What a kind of sink declares of itself, and the places that it writes to.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lake/journal/journal.h"
#include "lake/write/writer.h"
#include "lakepact/file_system.h"
#include "schemas/table/definition.h"
#include "schemas/table/location.h"

namespace lakepact::distributed {
struct Call;
struct Worker;
}  // namespace lakepact::distributed

namespace lakepact::sink {

class Sink;
class StoredTarget;
class TableLog;
struct Connector;

struct Abilities {
  /// It is a table with a name, options and numbered snapshots. Otherwise it is files at a path on
  /// the local disk.
  bool is_table = false;
  /// Its schema records its masks, and `table mask` can change them. Otherwise each run records
  /// them, and a run that replaces every row may choose others.
  bool keeps_masks = false;
  /// An open sink holds a lock, so no other writer comes between its reads and its commit.
  bool locks = false;
  /// Its writers can run in other processes.
  bool spreads = false;
};

struct Destination {
  /// Null for none, as in a `check`.
  const Connector* connector = nullptr;
  /// For a table.
  table::Location table;
  /// Otherwise: absolute. It is one file if it ends in the connector's extension, or else a folder.
  std::string path;
  /// People open CSV files in spreadsheets, so their cells go through `GuardFormulas`.
  bool guards_formulas = false;

  const Abilities& abilities() const;
  bool is_table() const { return abilities().is_table; }
  /// `database.table`, or the path.
  std::string Name() const;
  /// The table's absolute folder, or the path. Throws Error with kInvalidArgument for a bad name.
  std::string Root() const;
};

struct OpenOptions {
  table::Definition definition;
  /// Called while a sink that `locks` waits for its turn. It may throw.
  std::function<void()> on_wait = [] {};
};

/// One row of the table in sinks/all/connectors.cc.
struct Connector {
  /// For `--target-format` and a contract's `format`. The alias may be empty.
  std::string_view name;
  std::string_view alias;
  /// What it writes, for the help, as in "csv for files".
  std::string_view help;
  /// For files: with its dot.
  std::string_view extension;
  Abilities abilities;

  /// Writes nothing. Throws Error with kSchemaMismatch, kUnsupported (naming the feature),
  /// kInvalidArgument (a bad name or option) or kCorrupt. `fs` must outlive the sink.
  std::unique_ptr<Sink> (*open)(FileSystem& fs, const Destination& destination, OpenOptions options,
                                Diagnostics& findings) = nullptr;

  /// Reads what the destination remembers. Throws Error with kInvalidArgument for a bad name, or
  /// with kCorrupt.
  std::unique_ptr<StoredTarget> (*inspect)(FileSystem& fs,
                                           const Destination& destination) = nullptr;
  /// Its runs and checkpoints. The sink need not exist, and `fs` must outlive the result.
  std::unique_ptr<table::Journal> (*open_journal)(FileSystem& fs,
                                                  const Destination& destination) = nullptr;
  /// For a table: its commits, on the same terms.
  std::unique_ptr<TableLog> (*open_log)(FileSystem& fs, const Destination& destination) = nullptr;

  /// For a table: its absolute folder. Throws Error with kInvalidArgument for a bad name.
  std::string (*root)(const table::Location& location) = nullptr;
  /// For a table: throws Error with kInvalidArgument if `key` looks like a misspelt option.
  void (*check_option)(std::string_view key) = nullptr;

  /// For a table: brings its view up to its newest commit without opening it, and returns the
  /// view's metadata file. Nullopt if it has no view or no commit.
  std::optional<std::string> (*publish)(FileSystem& fs, const Destination& destination) = nullptr;

  /// For a sink that `spreads`: the ends of an order in another process. `fs` must outlive them.
  std::unique_ptr<table::Writer> (*open_writer)(FileSystem& fs, const table::WriteOrder& order,
                                                int lane) = nullptr;
  std::unique_ptr<table::Router> (*open_router)(FileSystem& fs, const table::WriteOrder& order,
                                                table::Router::Post post) = nullptr;
  /// Carries out a task of the upkeep that the table leaves to a cluster, such as compaction.
  /// Nullopt if the call is not for this connector. May be null.
  std::optional<std::string> (*serve_upkeep)(const distributed::Worker& worker,
                                             const distributed::Call& call) = nullptr;
};

}  // namespace lakepact::sink
