#pragma once

// What an overwrite is about to do to each partition, and whether it may.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/write/transaction.h"
#include "run/pass/partition_plan.h"
#include "run/pass/partition_tally.h"
#include "run/pass/report.h"
#include "sinks/sink.h"

namespace lakepact::pipeline {

class Overwrite {
 public:
  /// `named` is as `table::WriteOptions::partition`, and `counts` are of the run's rows.
  Overwrite(sink::Sink& sink, const std::map<std::string, std::string>& named,
            PartitionCounts counts, const PartitionPlan& plan = {});

  /// Of the partitions that it replaces.
  std::set<std::string> Digests() const;
  bool replaces_rows() const;

  /// Asks the prepared write how many rows are left where keys repeat.
  void CountWritten(const table::Transaction& write);
  std::vector<ReplacedPartition> Describe() const;

  /// Adds an error if over `limit` percent of a partition's rows were rejected.
  void ExplainBadShares(double limit, Diagnostics& findings) const;
  /// Adds an error if it would halve a partition or the table that nobody has named. Call it once.
  void ExplainShrinking(Diagnostics& findings) const;

  /// Records in a table's `commit` what it replaces. `inputs` are the run's.
  void AddTo(table::CommitOptions& commit, const std::vector<source::Input>& inputs) const;

 private:
  struct Change {
    ReplacedPartition rows;
    std::string digest;
    int64_t accepted = 0;
  };

  void Replace(const std::string& key);
  std::vector<std::string> HalvedTable() const;

  std::vector<DataField> columns_;
  /// Set if the user has named partitions.
  std::optional<PartitionPattern> named_;
  bool is_incremental_;
  sink::StoredPartitions stored_;
  PartitionCounts counts_;
  /// By the same keys.
  std::map<std::string, Change> changes_;
};

}  // namespace lakepact::pipeline
