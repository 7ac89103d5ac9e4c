#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/parquet/row_group.h"
#include "lake/paimon/manifest.h"
#include "lake/paimon/store.h"

namespace lakepact::lsm {

/// Where new files belong.
struct RunPlace {
  /// A serialized row, as in `ManifestEntry`.
  std::string partition = paimon::EmptyRow();
  int bucket = 0;
  int total_buckets = -1;
  int level = 0;
  bool from_compaction = false;
  /// If not empty, the run is one file of this name, however large.
  std::string only_file;
};

/// What a manifest says of the keys in some consecutive rows.
struct KeySummary {
  std::vector<Datum> first;
  std::vector<Datum> last;
  int64_t retractions = 0;
};

/// Writes one sorted run as Parquet files, rolled at `target-file-size`. It encodes
/// on threads of its own while the caller goes on. For one thread at a time. Destroying it before
/// `Finish` returns removes every file that it wrote.
class RunWriter {
 public:
  /// Compression, file size, file prefix and statistics follow `schema.options`. It holds about
  /// `memory_limit` bytes of rows. Throws Error with kInvalidArgument for a bad option.
  RunWriter(const paimon::Store& store, const paimon::TableSchema& schema, RunPlace place,
            int64_t memory_limit = int64_t{128} << 20);
  ~RunWriter();

  /// Takes versioned rows (see `Layout`) whose keys ascend strictly, from batch to batch too; or,
  /// for an append table, its columns. Text may be dictionary-encoded. Throws Error with kIo, after
  /// which the writer is of no use.
  void Write(const std::shared_ptr<arrow::RecordBatch>& rows);

  /// Takes a row group that is as `encoder()` would make it. `keys` is empty for an append table.
  void WriteEncoded(datafile::RowGroup group, KeySummary keys);
  const datafile::RowGroupEncoder& encoder() const;

  /// The files, in key order. They are durable on return and then belong to the caller.
  std::vector<paimon::ManifestEntry> Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The highest level of the table's trees. A bucket's first run belongs there, or else an early
/// compaction rewrites it.
int TopLevel(const paimon::Options& options);

}  // namespace lakepact::lsm
