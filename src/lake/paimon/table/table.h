#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/write/commit.h"
#include "lake/write/options.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "schemas/paimon/types.h"
#include "schemas/table/definition.h"
#include "schemas/table/location.h"

namespace lakepact::codes {
/// A warning: a table option has no effect in lakepact.
inline constexpr Code kUnusedOption{"unused-option"};
/// A warning: the table has a field id 0, which some Iceberg readers refuse.
inline constexpr Code kFieldIdZero{"field-id-zero"};
/// A notice: the commit changed the table's schema.
inline constexpr Code kSchemaEvolved{"schema-evolved"};
/// A warning: the table has a column that the contract lacks.
inline constexpr Code kColumnLeftOut{"column-left-out"};
}  // namespace lakepact::codes

namespace lakepact::paimon {
struct TableSchema;
}  // namespace lakepact::paimon

namespace lakepact::table {

struct Binding;

/// Rows on their way into a table. Destroying it uncommitted removes its files.
class Write {
 public:
  virtual ~Write() = default;

  /// Thread-safe. The columns are those of the table's `Definition`, in its order, typed as
  /// `ToArrowType` says; a top-level text column may be dictionary-encoded with int32 indexes.
  virtual void Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role) = 0;
  void Add(const std::shared_ptr<arrow::RecordBatch>& batch) { Add(batch, {}); }

  /// Makes the data files durable, so that little is left to fail in `Commit`.
  virtual void Prepare() = 0;

  /// After `Prepare` of an overwrite: the rows that it leaves in each partition, by
  /// `datafile::PartitionKey`. Nullopt if those are all the rows that were added.
  virtual std::optional<std::map<std::string, int64_t>> RowsByPartition() const {
    return std::nullopt;
  }

  /// Commits all rows or none, durably, and creates the table if need be. Retries a lost race.
  /// Throws Error with kIo, kConflict or kRunIdReused (nothing committed) or kCommitUnknown.
  virtual CommitResult Commit(const CommitOptions& options) = 0;
};

/// One table in both formats. Not thread-safe: use one per writer.
class Table {
 public:
  /// Binds `definition` to the table at `location`, which need not exist yet. Writes nothing.
  /// `fs` must outlive the table. Throws Error with kSchemaMismatch, kUnsupported (naming the
  /// feature), kInvalidArgument (a bad name or option) or kCorrupt.
  static Table Bind(FileSystem& fs, Location location, Definition definition,
                    Diagnostics& findings);

  Table(Table&&) noexcept;
  Table& operator=(Table&&) noexcept;
  ~Table();

  /// The options that the table has, or will be created with.
  const std::map<std::string, std::string>& options() const;

  /// The schema that the table has, or will be created with.
  const paimon::TableSchema& schema() const;

  /// Stores the schema of a new table, without a snapshot. False if the table exists.
  [[nodiscard]] bool Create();

  /// How `schema` differs from the stored one, as notices for after the commit.
  const std::vector<Diagnostic>& evolution() const;

  /// Lets an existing table evolve without a write. Does nothing if another writer came first.
  void StoreEvolvedSchema();

  /// The table must outlive the write.
  std::unique_ptr<Write> BeginWrite(const WriteOptions& options);

  /// For a write whose files other processes make.
  const Binding& binding() const;

  /// The commit that this run id made, even if its snapshot has expired.
  std::optional<CommittedRun> FindRun(const std::string& id);

  /// Brings the Iceberg view up to the newest snapshot; safe to repeat and to race. Returns the
  /// current metadata file's absolute path, or nullopt if the table has no view or no snapshot.
  std::optional<std::string> Publish();

 private:
  class Impl;
  explicit Table(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::table
