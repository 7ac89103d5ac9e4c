#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "lake/write/options.h"
#include "run/pass/absent_columns.h"
#include "run/pass/added_columns.h"
#include "run/pass/job.h"

namespace lakepact::pipeline {

/// Hands the rows of judged batches, masked, to the writes of a target and its quarantine.
class RowSink {
 public:
  /// As `table::Writer::Add`.
  using Output = std::function<void(const sink::BatchPtr&, const table::BatchRole&)>;

  /// `job` outlives the sink. `rejected` may be empty. Throws as `AddedValues` does.
  RowSink(const Job& job, const std::vector<AddedColumn>& added, std::string run_id,
          const sink::Moment& now, Output accepted, Output rejected);

  /// Thread-safe.
  void AddAccepted(const cast::Batch& batch, const Verdict& verdict);
  void AddRejected(const cast::Batch& batch, const Verdict& verdict);

  /// A digest of which rows were rejected. Those of the parts of an input add up to the whole's.
  uint64_t rejections() const { return rejections_; }

 private:
  const Job& job_;
  std::string run_id_;
  AddedValues added_;
  AbsentColumns absent_;
  std::vector<std::string> locations_;
  Output accepted_;
  Output rejected_;
  std::atomic<uint64_t> rejections_ = 0;
};

}  // namespace lakepact::pipeline
