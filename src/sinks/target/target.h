#pragma once

// Where a run's rows go: a table, or Parquet or CSV files.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/table/table.h"

namespace lakepact::target {

enum class Format { kPaimon, kParquet, kCsv };

struct Destination {
  Format format = Format::kPaimon;
  /// For kPaimon.
  table::Location table;
  /// Otherwise: absolute. It is one file if it ends in the format's extension, or else a folder.
  std::string path;
  /// For kCsv: people open it in spreadsheets, so its cells go through `GuardFormulas`.
  bool guards_formulas = false;

  bool is_table() const { return format == Format::kPaimon; }
  /// `database.table`, or the path.
  std::string Name() const { return is_table() ? table.database + "." + table.name : path; }
};

using Consumer = std::function<void(const std::shared_ptr<arrow::RecordBatch>&)>;

/// Hands every stored row to a consumer, perhaps on several threads, and also those that are only
/// remembered. They are versioned rows (see `lsm::Layout`), and the latter are of the kind -U.
using StoredRows = std::function<void(const Consumer&)>;

/// Not thread-safe. Its methods are as those of `table::Table`.
class Target {
 public:
  using Derive = std::function<void(const StoredRows&, table::Write&)>;

  virtual ~Target() = default;

  virtual const paimon::TableSchema& schema() const = 0;
  virtual bool HasCommits() = 0;
  virtual std::optional<table::CommittedRun> FindRun(const std::string& id) = 0;
  virtual std::unique_ptr<table::Write> BeginWrite(const table::WriteOptions& options) = 0;

  /// For a target with a key: commits the rows that `derive` works out from the stored ones, and
  /// calls it anew if another writer came between. Both begin with the columns of `schema`.
  virtual table::CommitResult Amend(const table::WriteOptions& options, const Derive& derive,
                                    const table::CommitOptions& commit) = 0;

  /// Null for files.
  virtual table::Table* table() { return nullptr; }
  /// Empty for a table.
  virtual std::vector<std::string> ListFiles() { return {}; }
};

/// Throws as `table::Table::Bind` does.
std::unique_ptr<Target> OpenTable(FileSystem& fs, const table::Location& location,
                                  table::Definition definition, Diagnostics& findings);

/// Writers to files take turns: this waits for its own, calling `on_wait`, which may throw, and
/// keeps it until the target is destroyed.
std::unique_ptr<Target> OpenFiles(const Destination& destination,
                                  const table::Definition& definition,
                                  const std::function<void()>& on_wait);

}  // namespace lakepact::target
