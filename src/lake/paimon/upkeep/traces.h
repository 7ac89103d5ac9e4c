#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/table/delete_rows.h"
#include "lake/paimon/upkeep/references.h"

namespace lakepact::upkeep {

/// The selected rows of a file, with these fields. It reads no further than the last of them.
std::vector<std::shared_ptr<arrow::RecordBatch>> ReadSelected(const paimon::DataFiles& data,
                                                              const table::RowsInFile& file,
                                                              std::vector<DataField> fields);

/// Finds what holds something of the selected rows. Every stored row counts: superseded versions
/// and tombstones too. It reads each file once, and only the selection's columns.
class Traces {
 public:
  /// `selection` is on `data.schema()`, and outlives this.
  Traces(paimon::DataFiles data, const table::RowSelection& selection)
      : data_(std::move(data)), selection_(selection) {}

  /// Reads, on all cores, every file that the manifests of `roots` name. Returns those with a
  /// trace.
  std::vector<table::RowsInFile> Search(std::span<const Root> roots);

  /// The files that hold a selected row, with those rows. A file that is gone counts, without rows,
  /// if its bounds allow that, since they are values of its rows.
  std::vector<table::RowsInFile> InFiles(const std::vector<paimon::ManifestEntry>& entries);

  /// Whether one of its manifests names such a file, if only to delete it.
  bool InManifests(const Root& root);

  /// For a file that no snapshot of the table names. True also if it cannot be read.
  bool InStrayFile(const std::string& path);

  /// For a file of which only the path and the partition are known.
  bool InRemovedFile(const std::string& path, std::span<const Datum> partition);

 private:
  /// Null if the file holds no trace.
  using Found = std::shared_ptr<const datafile::RowPositions>;

  void Examine(const paimon::ManifestEntry& entry, int workers);
  Found Read(const paimon::ManifestEntry& entry, int workers) const;
  std::vector<DataField> Fields() const;

  paimon::DataFiles data_;
  const table::RowSelection& selection_;
  std::mutex mutex_;
  /// Both are by the file's bare name.
  std::map<std::string, Found> files_;
  std::map<std::string, bool> manifests_;
};

}  // namespace lakepact::upkeep
