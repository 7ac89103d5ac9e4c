#pragma once

// Reads a table's data files one at a time, whatever format and schema each was written with.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <vector>

#include "formats/datafile/reader.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/store.h"
#include "lakepact/predicate.h"

namespace lakepact::paimon {

/// A key table's `_SEQUENCE_NUMBER`, a BIGINT.
DataField SequenceNumberField();
/// A key table's `_VALUE_KIND`, a TINYINT: 0 +I, 1 -U, 2 +U, 3 -D.
DataField ValueKindField();

struct FileReadOptions {
  /// Fields of any of the table's schemas, and the two above, in any order. Batches have the
  /// schema `ToFileSchema(fields)`. For a key, ask for the table's own columns, as Java does: the
  /// `_KEY_` copies are optional. With no fields, batches only count rows.
  std::vector<DataField> fields;
  /// Rows to leave out.
  std::shared_ptr<const datafile::RowPositions> deleted;
  /// May skip the groups in which no row can pass, going by `fields`. The others come whole.
  Predicate filter;
  /// A top-level text column may then be dictionary-encoded, with int32 indexes, in any batch.
  bool keep_dictionaries = false;
};

/// One open file, used as `datafile::Reader` is. Thread-safe; streams may outlive it.
class FileReader {
 public:
  size_t group_count() const { return reader_.group_count(); }
  std::unique_ptr<datafile::BatchStream> ReadGroup(size_t index) const;
  std::unique_ptr<datafile::BatchStream> ReadAll() const;

 private:
  friend class DataFiles;
  FileReader(datafile::Reader reader, std::string path, std::shared_ptr<arrow::Schema> cast_to);
  std::unique_ptr<datafile::BatchStream> Cast(std::unique_ptr<datafile::BatchStream> stream) const;

  datafile::Reader reader_;
  std::string path_;
  /// Null if `reader_` gives the wanted types.
  std::shared_ptr<arrow::Schema> cast_to_;
};

/// Thread-safe and cheap to copy. Copies share the schemas that were read.
class DataFiles {
 public:
  /// Throws as `DataPaths` does.
  DataFiles(Store store, TableSchema schema);

  const Store& store() const;
  const TableSchema& schema() const;
  const DataPaths& paths() const;
  /// Any of the table's schemas, read once.
  const TableSchema& SchemaById(int64_t id) const;

  /// Finds columns by their names in the file's own schema, and matches them to the wanted ones by
  /// id, at every depth. A field that was added since is null, and a widened one is converted.
  /// Throws Error with kNotFound, kIo or kCorrupt, or with kUnsupported for another file format or
  /// another change of type.
  FileReader Open(const ManifestEntry& entry, FileReadOptions options) const;

  /// False only if no row of the file's partition can pass `filter`, which is on `schema()`.
  bool PartitionMightMatch(const ManifestEntry& entry, const Predicate& filter) const;
  /// False only if, by its partition and statistics, no row of the file can pass. In a key table
  /// such a file may still supersede rows that do.
  bool FileMightMatch(const ManifestEntry& entry, const Predicate& filter) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lakepact::paimon
