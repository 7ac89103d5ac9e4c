#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lakepact/datum.h"
#include "lakepact/file_system.h"

namespace lakepact::datafile {

/// Exact and untruncated, except that a zero bound is -0.0 below and +0.0 above. A bound is null
/// when it is unknown or the column is nested.
struct ColumnStats {
  Datum min;
  Datum max;
  std::optional<int64_t> null_count;
  /// A float column holds NaN, which its bounds leave out.
  bool has_nan = false;
};

struct WrittenFile {
  std::string path;
  int64_t size = 0;
  int64_t rows = 0;
  /// The value of each partition column.
  std::vector<Datum> partition;
  /// One per top-level column.
  std::vector<ColumnStats> columns;
  /// Its rows from first to last, as pairs of a `BatchPlace::input` and a count.
  std::vector<std::pair<int, int64_t>> inputs;
  /// For each mark that some row had, the positions of those rows as a deletion vector.
  std::map<int, std::string> marked;
};

/// Where a batch lay in the writer's source. Each row group has its batches in this order.
struct BatchPlace {
  int input = 0;
  int64_t row = 0;
  friend auto operator<=>(const BatchPlace&, const BatchPlace&) = default;
};

struct WriterOptions {
  /// Each field, nested ones too, carries its id under the metadata key `PARQUET:field_id`.
  std::shared_ptr<arrow::Schema> schema;
  /// Indexes into `schema`.
  std::vector<int> partition_columns;
  /// Names a new file of a partition. Called from any thread; may throw Error.
  std::function<std::string(const std::vector<Datum>& partition)> new_path;
  /// Paimon's `file.compression`: zstd, snappy, gzip, lz4 or none.
  std::string compression = "zstd";
  int compression_level = 1;
  int64_t target_file_size = int64_t{256} << 20;
  /// Bounds the rows held in memory, over all partitions and threads.
  int64_t memory_limit = int64_t{256} << 20;
  /// Beyond this, the file that was written least recently is closed early.
  int max_open_files = 400;
  /// Each batch has one more column, which is not stored: bytes with a bit for each mark.
  bool has_marks = false;
};

/// Splits rows by partition and writes them as Parquet files. Encoding runs on the callers'
/// threads. Destroying it before `Finish` returns removes every file that it wrote.
class PartitionedWriter {
 public:
  /// `fs` must outlive the writer. Throws Error with kUnsupported for an unknown compression.
  PartitionedWriter(FileSystem& fs, WriterOptions options);
  ~PartitionedWriter();

  /// Thread-safe. The columns have the schema's types, except that a top-level text column may be
  /// dictionary-encoded with int32 indexes in any batch. Throws Error with kIo; after a throw,
  /// every later call throws the same.
  void Write(const std::shared_ptr<arrow::RecordBatch>& batch, BatchPlace place = {});

  /// Flushes on all cores. The files are durable on return and then belong to the caller.
  std::vector<WrittenFile> Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::datafile
