#include "run/pass/plain_overwrite.h"

#include <arrow/record_batch.h>

#include "lake/paimon/table/columns.h"
#include "run/pass/overwrite.h"

namespace lakepact::pipeline {

PlainOverwrite::PlainOverwrite(const table::Table& table, table::Write& write)
    : table_(table),
      write_(write),
      columns_(paimon::PartitionFields(table.schema())),
      indexes_(table::ColumnIndexes(table.schema().fields, table.schema().partition_keys)),
      tally_(table.schema()) {}

void PlainOverwrite::Add(const std::shared_ptr<arrow::RecordBatch>& batch,
                         const table::BatchRole& role) {
  write_.Add(batch, role);
  std::vector<columnar::ArrayPtr> values;
  values.reserve(indexes_.size());
  for (const int index : indexes_) values.push_back(batch->column(index));
  for (const PartitionGroup& group : GroupRows(values, columns_, batch->num_rows())) {
    tally_.Add(group, static_cast<int>(role.position >> kRowBits), {});
  }
}

std::vector<ReplacedPartition> PlainOverwrite::Conclude(
    const std::map<std::string, std::string>& named, bool may_shrink,
    const std::vector<source::Input>& inputs, table::CommitOptions& commit, Diagnostics& findings) {
  Prepare();
  Overwrite overwrite(table_.schema(), named, target::ListPartitions(table_), tally_.counts());
  overwrite.CountWritten(write_);
  if (!may_shrink) overwrite.ExplainShrinking(findings);
  overwrite.AddTo(commit, inputs);
  return overwrite.Describe();
}

}  // namespace lakepact::pipeline
