#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lake/iceberg/stored_stats.h"
#include "lakepact/iceberg/scan_task.h"
#include "lakepact/iceberg/types.h"
#include "lakepact/predicate.h"

namespace lakepact::iceberg {

/// A live delete file, with what decides the data files that it applies to.
struct DeleteFile {
  DataFilePtr file;
  int64_t sequence_number = 0;
  /// Equality deletes: whether their spec is unpartitioned.
  bool global = false;
  /// Equality deletes: the values in their key columns.
  std::vector<std::pair<const Field*, ValueRange>> keys;
  /// Position deletes and vectors: the data files' paths.
  ValueRange paths;
};

/// Finds the delete files of a data file. Immutable and thread-safe.
class DeleteIndex {
 public:
  /// Throws Error with kCorrupt if a data file has two deletion vectors.
  explicit DeleteIndex(std::vector<DeleteFile> files);
  DeleteIndex(const DeleteIndex&) = delete;
  DeleteIndex& operator=(const DeleteIndex&) = delete;

  bool empty() const { return files_.empty(); }
  /// Fills in the task's delete files. `stats` are those of its data file.
  void Attach(int64_t sequence_number, const StoredStats& stats, FileScanTask& task) const;

 private:
  /// By ascending sequence number.
  using Group = std::vector<const DeleteFile*>;

  std::vector<DeleteFile> files_;
  std::unordered_map<std::string, const DeleteFile*> vectors_;
  std::unordered_map<std::string, Group> by_path_;
  std::unordered_map<std::string, Group> by_partition_;
  Group global_;
};

}  // namespace lakepact::iceberg
