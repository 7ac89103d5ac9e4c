#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/table/arrival.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "schemas/paimon/types.h"

namespace lakepact::codes {
/// The rows do not fit the existing table.
inline constexpr Code kSchemaMismatch{"schema-mismatch"};
/// A run id was used before with other input.
inline constexpr Code kRunIdReused{"run-id-reused"};
/// The rows are committed, but the Iceberg view is behind.
inline constexpr Code kPublishFailed{"publish-failed"};
/// A warning: a table option has no effect in lakepact.
inline constexpr Code kUnusedOption{"unused-option"};
/// A warning: the table has a field id 0, which some Iceberg readers refuse.
inline constexpr Code kFieldIdZero{"field-id-zero"};
/// A notice: the commit changed the table's schema.
inline constexpr Code kSchemaEvolved{"schema-evolved"};
/// A warning: the table has a column that the contract lacks.
inline constexpr Code kColumnLeftOut{"column-left-out"};
/// Nothing tells which of two changes to a key is the newer.
inline constexpr Code kChangeOrder{"change-order"};
}  // namespace lakepact::codes

namespace lakepact::paimon {
struct TableSchema;
}  // namespace lakepact::paimon

namespace lakepact::table {

struct Binding;

struct Location {
  std::string warehouse;
  std::string database;
  std::string name;
};

/// By a field's path, such as `stops[].berth`, what a table remembers of it between writes: the
/// contract's `id`, `iceberg-id` and `paimon-id`, which carry it through a rename, and the notes of
/// lake/paimon/table/stored_masks.h.
using FieldNotes = std::map<std::string, std::map<std::string, std::string>>;

/// The shape of the rows that a writer brings, and of the table if it has to be created.
struct Definition {
  /// Their ids are ignored: a new table numbers its fields from 1.
  std::vector<paimon::DataField> fields;
  std::vector<std::string> partition_keys;
  std::map<std::string, std::string> options;
  std::string comment;
  /// Further options, for a new table alone.
  std::map<std::string, std::string> default_options;
  /// Makes a new table a key table. If it is not empty, an existing table must have this key.
  std::vector<std::string> primary_keys;
  /// An existing table's schema follows `fields`. The commit of a write stores the new one.
  bool evolves = false;
  /// Nullopt leaves the table's notes as they are.
  std::optional<FieldNotes> notes;
  /// The column that orders the changes to a key. A key table remembers it.
  std::string order_by;
  /// Options that the table stores with the commit, in place of the values that it has.
  std::map<std::string, std::string> remembered;
};

/// Makes a commit repeatable: a table takes each run id at most once.
struct RunIdentity {
  std::string id;
  /// A digest of the input.
  std::string fingerprint;
  /// Kept with the commit and with the run's record, such as the contract and its version.
  std::map<std::string, std::string> properties;
};

struct CommitOptions {
  RunIdentity run;
  /// Replaces the partitions that hold written rows, or all of an unpartitioned table.
  bool overwrite = false;
  /// Free text for the caller, which `FindRun` returns.
  std::string note;
  /// For an overwrite of a table: further partitions, serialized, that it leaves without rows.
  std::vector<std::string> emptied;
  /// Called before each attempt to create the snapshot with this id. It may throw, and then nothing
  /// is committed.
  std::function<void(int64_t snapshot_id)> before_attempt;
};

struct CommittedRun {
  int64_t snapshot_id = 0;
  RunIdentity run;
  std::string note;
};

struct CommitResult {
  int64_t snapshot_id = 0;
  /// The run id had been committed already, so these rows were discarded.
  bool already_committed = false;
  /// Why the compaction that follows the commit failed. The rows are committed all the same.
  std::optional<Diagnostic> compaction_failure;
  /// The replayed rows that were left out, since their keys have had newer changes.
  int64_t rows_superseded = 0;
};

struct WriteOptions {
  int64_t memory_limit = int64_t{256} << 20;
  /// Values of some or all partition columns, as a user types them. Every row must lie within
  /// them, and an overwrite replaces all the partitions that match.
  std::map<std::string, std::string> partition;
  /// Of the rows of a key, stored or written, the one that is greatest in this column wins. The
  /// columns that the table orders by count before it, and the rows' order after it.
  std::string order_by;
  /// Foretells `CommitOptions::overwrite`, which spares a key table writing its files twice.
  bool overwrite = false;
  /// Some batches may have `BatchRole::absent` columns.
  bool may_lack_columns = false;
  /// For a key table: one for each input that a `BatchRole::position` names. If it is empty, all
  /// rows arrive with the commit.
  std::vector<Arrival> arrivals;
  /// The rows arrived long ago, and lose to the changes that have come since.
  bool replays = false;
};

/// A row's position is its input's index, shifted by this, plus its number in that input.
inline constexpr int kRowBits = 40;

/// What a key table needs to know of a batch, beyond its values.
struct BatchRole {
  /// Of the written rows of a key the last wins. This numbers the batch's first row, and the others
  /// follow it. With 0, the order of the calls decides.
  int64_t position = 0;
  /// Empty, or for each row whether it deletes its key. Such a row may be null in other columns.
  std::vector<bool> deletes;
  /// Each row's position, if there are gaps between them; otherwise empty.
  std::vector<int64_t> positions;
  /// By column of the batch, the rows whose input lacks it, ascending. They are null there, and in
  /// a merge they keep the stored value.
  std::map<int, std::vector<int32_t>> absent;
  /// The rows hide their keys from readers as deletes do, but are stored whole and for good.
  bool remembered = false;
};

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
