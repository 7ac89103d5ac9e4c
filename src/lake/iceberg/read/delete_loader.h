#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/datafile/reader.h"
#include "lake/iceberg/read/columns.h"
#include "lake/iceberg/read/delete_cache.h"
#include "lake/iceberg/read/key_set.h"
#include "lakepact/iceberg/scan_task.h"

namespace lakepact::iceberg {

/// A row is deleted if its values of `fields` are in one of `keys`.
struct EqualityDeletes {
  std::vector<LoneField> fields;
  std::vector<std::shared_ptr<const KeySet>> keys;
};

/// Reads delete files, once for all the tasks that share them. Thread-safe. Throws as
/// `datafile::Reader` does.
class DeleteLoader {
 public:
  /// A key field has the type that the first of `schemas` to have it gives it.
  DeleteLoader(FileSystem& fs, std::vector<Schema> schemas,
               std::optional<std::vector<datafile::FieldName>> names, int64_t cache_bytes);

  /// Null if no position is deleted. A deletion vector displaces position delete files.
  std::shared_ptr<const datafile::RowPositions> Positions(const FileScanTask& task) const;
  /// One for each set of key fields.
  std::vector<EqualityDeletes> Equalities(const FileScanTask& task) const;

 private:
  std::shared_ptr<const datafile::RowPositions> Vector(const DataFile& file) const;
  std::shared_ptr<const datafile::RowPositions> PositionsIn(const DataFile& file,
                                                            const std::string& data_path) const;
  std::shared_ptr<const KeySet> KeysIn(const DataFile& file,
                                       const std::vector<LoneField>& fields) const;
  LoneField KeyField(const DataFile& file, int id) const;

  FileSystem& fs_;
  std::vector<Schema> schemas_;
  std::optional<std::vector<datafile::FieldName>> names_;
  mutable DeleteCache cache_;
};

}  // namespace lakepact::iceberg
