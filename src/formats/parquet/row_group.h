#pragma once

// Parquet in two steps. Row groups are encoded in memory, on any number of threads; a file then
// only copies their bytes and writes the footer. Arrow's own writer would do both under one lock.

#include <arrow/type_fwd.h>
#include <memory>
#include <vector>

#include "formats/datafile/writer.h"

namespace parquet {
class EncodedStatistics;
class FileMetaData;
class SchemaDescriptor;
class WriterProperties;
}  // namespace parquet

namespace lakepact::datafile {

struct RowGroup {
  /// Of a Parquet file, from `first_byte` on. `metadata` describes this one row group in it.
  std::shared_ptr<arrow::Buffer> bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
  int64_t first_byte = 0;
  /// For the footer, one per leaf column; null where there are none.
  std::vector<std::shared_ptr<parquet::EncodedStatistics>> leaf_stats;
  /// One per top-level column. Bounds are null only if it is nested or all null and NaN.
  std::vector<ColumnStats> columns;
};

/// Uses version 1 data pages with plain or dictionary encoding, which every reader knows.
/// Thread-safe.
class RowGroupEncoder {
 public:
  /// Throws Error with kUnsupported for an unknown compression. Those of the first
  /// `delta_columns` that Parquet stores as integers are delta-encoded instead.
  explicit RowGroupEncoder(const WriterOptions& options, int delta_columns = 0);

  /// `batches` hold at least one row, and no dictionary with a null entry.
  RowGroup Encode(const arrow::RecordBatchVector& batches) const;

  const parquet::SchemaDescriptor& layout() const { return *layout_; }
  const std::shared_ptr<parquet::WriterProperties>& properties() const { return properties_; }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  int delta_columns_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  std::shared_ptr<parquet::SchemaDescriptor> layout_;
};

}  // namespace lakepact::datafile
