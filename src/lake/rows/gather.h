#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <vector>

namespace lakepact::lsm {

/// Builds a batch from stretches of other batches that have the same columns.
class Gatherer {
 public:
  /// Returns the number by which `Pick` knows the batch until `Finish`.
  int Add(std::shared_ptr<arrow::RecordBatch> batch);

  /// Appends the rows from `begin` to before `end`. The picks from one batch ascend.
  void Pick(int batch, int64_t begin, int64_t end);

  int64_t rows() const { return rows_; }

  /// The picked rows, or null for none. Forgets all batches.
  std::shared_ptr<arrow::RecordBatch> Finish();

 private:
  struct Stretch {
    int batch = 0;
    int64_t begin = 0;
    int64_t end = 0;
  };
  struct Source {
    std::shared_ptr<arrow::RecordBatch> batch;
    /// Enclose all that is picked from it.
    int64_t begin = 0;
    int64_t end = 0;
  };

  /// `shifts` turn each source's row numbers into those of their concatenation.
  std::vector<int32_t> Indexes(const std::vector<int64_t>& shifts) const;

  std::vector<Source> sources_;
  std::vector<Stretch> picks_;
  int64_t rows_ = 0;
};

/// Batches of the same columns as one. Text stays dictionary-encoded if it is so in all of them.
std::shared_ptr<arrow::RecordBatch> Concatenate(const arrow::RecordBatchVector& batches);

}  // namespace lakepact::lsm
