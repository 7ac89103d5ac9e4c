#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "schemas/table/types.h"
#include "support/io/spill_file.h"

namespace lakepact::cast {
struct Batch;
}

namespace lakepact::pipeline {

class Job;
struct Verdict;

/// The rows of a `check` that a run would quarantine or that repeat a key, masked as in a
/// quarantine. They wait in an encrypted spill file, so memory does not grow with their number.
class FailedRows {
 public:
  /// Throws Error with kMaskKey if a mask of the job lacks its salt or key.
  explicit FailedRows(const Job& job);

  /// Thread-safe. Takes the rejected and the repeated rows of one of that job's batches.
  void Add(const Job& job, const cast::Batch& batch, Verdict verdict);

  /// Those of the quarantine without `_run_id`: each column as text, `_errors`, `_source`, `_row`.
  const std::vector<DataField>& fields() const { return fields_; }
  int64_t size() const { return size_; }

  /// Reads `rows` in the input's order, and keeps them alive. There may be many readers.
  static std::shared_ptr<arrow::RecordBatchReader> Read(std::shared_ptr<const FailedRows> rows);

 private:
  class Reader;

  std::vector<DataField> fields_;
  std::shared_ptr<arrow::Schema> schema_;
  std::mutex mutex_;
  std::optional<io::SpillFile> spill_;
  /// The offset and the length of each batch in `spill_`, by the position of its first row.
  std::multimap<int64_t, std::pair<int64_t, size_t>> batches_;
  int64_t size_ = 0;
};

}  // namespace lakepact::pipeline
