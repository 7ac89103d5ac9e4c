#pragma once

#include <map>
#include <string>
#include <vector>

#include "lake/write/transaction.h"
#include "run/pass/partition_tally.h"
#include "run/pass/report.h"
#include "sinks/sink.h"

namespace lakepact::pipeline {

/// Counts the rows of an overwrite that has no contract by partition, and guards the table.
class PlainOverwrite {
 public:
  /// `sink` outlives it.
  explicit PlainOverwrite(sink::Sink& sink);

  /// Thread-safe. The batches have the columns of the sink's schema.
  void Count(const arrow::RecordBatch& batch, const table::BatchRole& role);

  /// After the last row: prepares `write`, says what it would replace, and records that in
  /// `commit`. Adds an error as `Overwrite::ExplainShrinking` does, unless the table `may_shrink`.
  std::vector<ReplacedPartition> Conclude(table::Transaction& write,
                                          const std::map<std::string, std::string>& named,
                                          bool may_shrink, const std::vector<source::Input>& inputs,
                                          table::CommitOptions& commit, Diagnostics& findings);

 private:
  sink::Sink& sink_;
  // The columns of the batches.
  std::vector<DataField> given_;
  PartitionTally tally_;
};

}  // namespace lakepact::pipeline
