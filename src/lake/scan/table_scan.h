#pragma once

// The rows of a Paimon table at one snapshot. Failures are Errors with kNotFound, kIo or kCorrupt,
// or with kUnsupported and the name of a feature that would be misread.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/version.h"
#include "lakepact/predicate.h"

namespace lakepact::scan {

struct ScanOptions {
  /// Of the table's schema, in any order; with none, batches only count rows. Batches have the
  /// schema `ToFileSchema(fields)`.
  std::vector<DataField> fields;
  /// Skips partitions, files and row groups. The caller tests the rows that are left.
  Predicate filter;
  /// A top-level text column may then be dictionary-encoded, with int32 indexes, in any batch.
  bool keep_dictionaries = false;
};

/// Live rows of one file.
struct ScanBatch {
  /// Valid as long as the scan is.
  const paimon::ManifestEntry* file = nullptr;
  datafile::Batch batch;
};

/// One pass over a table, which any number of threads share row group by row group. A lone reader
/// gets each file's rows in order. Cheap to copy.
class Scan {
 public:
  /// Gives the next batch, which is never empty, or nullopt at the end. For one thread.
  using Reader = std::function<std::optional<ScanBatch>()>;

  /// Thread-safe. Between them, the readers give every row once. Each keeps the scan alive.
  Reader NewReader() const;

  /// Reads on all cores, so `consume` must be thread-safe.
  void ForEach(const std::function<void(ScanBatch&)>& consume) const;

 private:
  friend class TableScan;
  class Queue;
  explicit Scan(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}
  std::shared_ptr<Queue> queue_;
};

/// Thread-safe and cheap to copy.
class TableScan {
 public:
  /// The present is read with the newest schema, and the past with the one that it had.
  static TableScan Open(const paimon::Store& store, const paimon::Version& version = {});

  /// `schema` may be newer than `snapshot`. Without a snapshot there are no rows.
  TableScan(paimon::Store store, paimon::TableSchema schema,
            std::optional<paimon::Snapshot> snapshot);

  const paimon::TableSchema& schema() const { return files_.schema(); }
  const std::optional<paimon::Snapshot>& snapshot() const { return snapshot_; }

  /// Reads the manifests. Data files are opened, and delete vectors worked out, as the readers
  /// reach them.
  Scan Start(ScanOptions options) const;

  /// The rows that a reader sees. Opens no data file unless keys have to be merged.
  int64_t CountRows() const;

 private:
  paimon::DataFiles files_;
  std::optional<paimon::Snapshot> snapshot_;
};

}  // namespace lakepact::scan
