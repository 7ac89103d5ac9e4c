#pragma once

// Hands a judged batch to its writers, in the same way on threads and in a cluster's tasks.

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "run/pass/partition_gate.h"
#include "run/pass/row_sink.h"
#include "run/pass/write_secrets.h"

namespace lakepact::pipeline {

/// What every process that writes a run's rows has to agree on.
struct DispatchOrder {
  std::string run_id;
  sink::Moment now;
  /// The text of each added column. One may come from the environment of the run's first process.
  std::vector<std::optional<std::string>> added_texts;
  /// Of the sink of the accepted rows.
  table::Schema schema;
  bool overwrite = false;
  /// Its functions cannot reach another process.
  PartitionPlan partitions;
  /// As `WriteSecrets::hashes_to_note`.
  size_t hashes_to_note = 0;
};

/// What was counted of some rows as they were dispatched.
struct Dispatched {
  /// Takes in what became of other rows.
  void Merge(const Dispatched& other);

  /// As `RowSink::rejections`.
  uint64_t rejections = 0;
  /// For an overwrite.
  PartitionCounts partitions;
  LeftOutRows left_out;
  NotedHashes hashes;
};

class Dispatch {
 public:
  /// `job` and `order` outlive it. `rejected` may be empty. Throws as `AddedValues` does.
  Dispatch(const Job& job, const std::vector<AddedColumn>& added, const DispatchOrder& order,
           const RowSink::Output& accepted, const RowSink::Output& rejected);

  /// Thread-safe.
  void Add(const cast::Batch& batch, const Verdict& verdict);
  Dispatched Finish() &&;

 private:
  const Job& job_;
  const DispatchOrder& order_;
  std::vector<AddedColumn> added_;
  RowSink sink_;
  PartitionGate gate_;
  std::mutex mutex_;
  NotedHashes hashes_;
};

}  // namespace lakepact::pipeline
