#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "check/cast/typed_source.h"
#include "run/pass/pass.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

/// Keeps the first few rows that each rule rejects, whatever the order of the batches. A report
/// travels further than a table, so it redacts what the table would hash or encrypt. Thread-safe.
class Sampler {
 public:
  /// A row's input, the number of its record, and its own number, which differs after a
  /// transformation.
  using Place = std::tuple<int, int64_t, int64_t>;

  struct Kept {
    std::vector<std::string> columns;
    std::map<std::string, std::set<Place>> by_rule;
    std::map<Place, Sample> rows;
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
