#pragma once

// A Paimon or Iceberg table as a source.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <roaring/roaring64map.hh>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/table/append_origins.h"
#include "lake/scan/group_queue.h"
#include "lakepact/file_system.h"
#include "sources/files/table_folders.h"
#include "sources/source.h"

namespace lakepact::source {

/// Rows of a table that are one input.
struct TableFile {
  /// The data file by which they are known, and by their places in which they are numbered.
  std::string path;
  int64_t size = 0;
  int64_t rows = 0;
  /// Names the files that delete some of its rows.
  std::string deletes;
  /// If they are read from another file, its path, and with `pieces` any text. They then have other
  /// numbers than they had in `path`.
  std::string read_from;
  /// If they have moved to the source's holders, where they lie.
  std::vector<table::Piece> pieces;
  /// The positions to read. Null for all the live rows.
  std::shared_ptr<const datafile::RowPositions> only;
  /// Each row deletes its key.
  bool removes = false;
  /// It belongs to the table that was given to `Borrow`.
  bool borrowed = false;
  /// Follows `path` in the input's location, such as `#2`, where the file has other inputs too.
  std::string suffix;
  /// By the table's column, the places of the rows whose delivery lacked it, as a deletion vector.
  std::map<size_t, std::string> gaps;
};

/// The data file of an input's location.
std::string_view WithoutSuffix(std::string_view location);

using TableFiles = std::vector<TableFile>;

/// Rows of a data file that a replay asks for.
struct SoughtRows {
  /// A snapshot at which the file was read.
  int64_t seen_at = 0;
  /// From 1.
  roaring::Roaring64Map numbers;
};

/// By the location of the input.
using SoughtFiles = std::map<std::string, SoughtRows>;

/// What a table with a key has recorded of the changes since some snapshot.
struct RecordedChanges {
  /// False if it has no such record. Then there are no files either.
  bool known = false;
  std::optional<int64_t> rolled_back_to;
  TableFiles upserts;
  /// Rows that delete their keys, unless the key has a live row in one of `rivals`.
  TableFiles deletes;
  TableFiles rivals;
  /// A compaction may have dropped some deletes, or a purge has erased some.
  bool dropped_deletes = false;
  bool purged_deletes = false;
};

/// A column that a source table adds to its changes, and the words in it.
struct Operations {
  std::string column;
  std::string deletes;
  std::string upserts = "U";
};

/// What another process needs to open a table and read some of its files.
struct TableHandle {
  TableFormat format = TableFormat::kPaimon;
  std::string state;
};

/// The live rows at the snapshot that was newest on opening. Each data file is an input, and a
/// row's number is its place in that file, which deleting other rows does not change.
class TableSource : public Source {
 public:
  /// Thread-safe. Opens each file once, with the positions that `only` leaves out still in it.
  using Opener = std::function<scan::FileGroups(const TableFile&)>;

  struct Increment {
    table::Continuity continuity = table::Continuity::kAppended;
    /// For kRolledBack, the snapshot that was restored.
    int64_t restored = 0;
  };

  const std::vector<Input>& inputs() const override { return inputs_; }
  std::unique_ptr<Scan> StartScan(std::vector<std::string> wanted) override;
  std::string Fingerprint() override;

  Abilities abilities() const override { return {.splits = true}; }
  std::optional<TableVersion> table_version() const override;
  std::optional<table::StoredMasks> HeldMasks() const override;
  Split MakeSplit(const std::vector<Part>& parts) const override;
  /// A table whose inputs are the parts of a split that `MakeSplit` gave.
  static std::unique_ptr<TableSource> OpenParts(FileSystem& fs, const Split& split);

  const TableVersion& version() const { return version_; }
  /// The table's own columns, and those of them that are its key, if it has one.
  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<size_t>& key() const { return key_; }

  /// Without a file, `inputs` has one empty entry that carries the columns.
  bool has_files() const { return !files_.empty(); }
  const TableFiles& files() const { return files_; }
  void SetFiles(TableFiles files);
  void KeepFiles(const std::function<bool(const Input&)>& keep);

  /// Gives the rows a column that says what they do to their keys. For upserts, a column of the
  /// table's own with that name keeps its values.
  void AddOperations(Operations operations);
  /// Lets files of `lender` be inputs. `places` has the lender's column for some of this table's.
  void Borrow(std::unique_ptr<TableSource> lender, std::map<size_t, size_t> places);

  /// For one pass over these of the table's columns.
  virtual Opener NewOpener(const std::vector<size_t>& columns) const = 0;

  /// The table as it was at an earlier snapshot, with today's columns. Null if that one is gone.
  virtual std::unique_ptr<TableSource> AsOf(int64_t snapshot_id) const = 0;
  /// When the next commit after that snapshot was made, or a later one if that has expired.
  virtual int64_t TimeOfCommitAfter(int64_t snapshot_id) const = 0;

  /// Without a key: names the rows by the files that first held them, and puts the oldest first.
  virtual void SortByArrival() = 0;
  /// Keeps the rows that were appended after `earlier`, oldest first, unless they cannot be told.
  /// `taken` names the data files that were read up to then. It is called only if history is lost.
  virtual Increment KeepAppendedSince(const TableVersion& earlier,
                                      const std::function<std::set<std::string>()>& taken) = 0;
  /// Keeps what is left of these files, or at least of their sought rows. Returns the paths of
  /// those whose rows may be in the table, but cannot be found.
  virtual std::set<std::string> KeepNamed(const SoughtFiles& paths) = 0;

  /// With a key.
  virtual RecordedChanges FindChangesSince(const TableVersion& earlier) = 0;
  /// The files of `earlier` and those of now, without some that have the same rows in both. Nullopt
  /// if that snapshot is gone.
  virtual std::optional<std::pair<TableFiles, TableFiles>> FindDiffering(
      const TableVersion& earlier) = 0;

 protected:
  /// `fs` must outlive the source.
  explicit TableSource(FileSystem& fs) : fs_(fs) {}

  /// None of `files` has pieces.
  virtual TableHandle HandleFor(const TableFiles& files) const = 0;

  void Describe(TableVersion version, std::vector<std::string> columns,
                const std::vector<std::string>& key, std::vector<std::string> derived = {});
  /// The files to which `TableFile::pieces` refer.
  const TableFiles& holders() const { return holders_; }
  void SetHolders(TableFiles holders) { holders_ = std::move(holders); }

 private:
  FileSystem& fs_;
  TableVersion version_;
  std::vector<std::string> columns_;
  std::vector<std::string> derived_;
  std::vector<size_t> key_;
  TableFiles files_;
  TableFiles holders_;
  std::vector<Input> inputs_;
  Operations operations_;
  std::unique_ptr<TableSource> lender_;
  std::map<size_t, size_t> lent_columns_;
};

}  // namespace lakepact::source
