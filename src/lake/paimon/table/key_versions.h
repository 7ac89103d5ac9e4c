#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "lake/paimon/table/key_plan.h"

namespace lakepact::table {

/// Turns the batches of a write to a key table into versioned rows (see key_rows.h).
class Versioner {
 public:
  /// `plan` must outlive it.
  Versioner(const KeyPlan& plan, const WriteOptions& options);

  /// Thread-safe. Takes a batch as `Write::Add` does.
  void Add(const arrow::RecordBatch& batch, const BatchRole& role, Chunker& out);

 private:
  std::vector<int64_t> PositionsOf(const BatchRole& role, int64_t count);

  const KeyPlan& plan_;
  /// By input.
  std::vector<int64_t> ranks_;
  bool ignores_deletes_;
  std::vector<std::string> tombstone_columns_;
  std::atomic<int64_t> arrived_ = 0;
};

}  // namespace lakepact::table
