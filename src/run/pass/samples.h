#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "check/cast/typed_source.h"
#include "run/pass/pass.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

/// Keeps the first few rows that each rule rejects, whatever the order of the batches. A report
/// travels further than a table, so it redacts what the table would hash or encrypt. Thread-safe.
class Sampler {
 public:
  /// Rows are named by their position among those of all the inputs.
  struct Kept {
    std::vector<std::string> columns;
    std::map<std::string, std::set<int64_t>> by_rule;
    std::map<int64_t, Sample> rows;
  };

  void Add(const cast::TypedSource& source, const cast::Batch& batch, const Verdict& verdict);
  /// Takes in what was kept of other rows.
  void Merge(Kept other);

  /// Call these after the last row.
  const Kept& kept() const { return kept_; }
  Samples Finish() &&;

 private:
  void DropUnwanted();

  std::mutex mutex_;
  Kept kept_;
};

}  // namespace lakepact::pipeline
