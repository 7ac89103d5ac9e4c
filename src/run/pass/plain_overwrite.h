#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lake/paimon/table/table.h"
#include "run/pass/partition_tally.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

/// Stands before the write of an overwrite that has no contract, and counts its rows by partition.
class PlainOverwrite final : public table::Write {
 public:
  /// Both outlive it. The batches have the columns of the table's schema.
  PlainOverwrite(const table::Table& table, table::Write& write);

  void Add(const std::shared_ptr<arrow::RecordBatch>& batch, const table::BatchRole& role) override;
  void Prepare() override { write_.Prepare(); }
  table::CommitResult Commit(const table::CommitOptions& options) override {
    return write_.Commit(options);
  }

  /// After the last row: says what would be replaced, and records that in `commit`. Adds an error
  /// as `Overwrite::ExplainShrinking` does, unless the table `may_shrink`.
  std::vector<ReplacedPartition> Conclude(const std::map<std::string, std::string>& named,
                                          bool may_shrink, const std::vector<source::Input>& inputs,
                                          table::CommitOptions& commit, Diagnostics& findings);

 private:
  const table::Table& table_;
  table::Write& write_;
  std::vector<paimon::DataField> columns_;
  std::vector<int> indexes_;
  PartitionTally tally_;
};

}  // namespace lakepact::pipeline
