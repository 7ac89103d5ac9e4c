#include "run/pass/plain_overwrite.h"

#include <arrow/record_batch.h>

#include "run/pass/overwrite.h"

namespace lakepact::pipeline {

PlainOverwrite::PlainOverwrite(sink::Sink& sink)
    : sink_(sink),
      given_(table::WithoutDerived(sink.schema().fields, sink.schema().partitions)),
      tally_(sink.schema()) {}

void PlainOverwrite::Count(const arrow::RecordBatch& batch, const table::BatchRole& role) {
  const table::Schema& schema = sink_.schema();
  std::vector<columnar::ArrayPtr> values;
  values.reserve(schema.partitions.size());
  for (const table::PartitionColumn& column : schema.partitions) {
    values.push_back(batch.columns()[FindField(given_, column.source).value()]);
  }
  for (const PartitionGroup& group : GroupRows(values, schema, batch.num_rows())) {
    tally_.Add(group, static_cast<int>(role.position >> kRowBits), {});
  }
}

std::vector<ReplacedPartition> PlainOverwrite::Conclude(
    table::Transaction& write, const std::map<std::string, std::string>& named, bool may_shrink,
    const std::vector<source::Input>& inputs, table::CommitOptions& commit, Diagnostics& findings) {
  write.Prepare();
  Overwrite overwrite(sink_, named, tally_.counts());
  overwrite.CountWritten(write);
  if (!may_shrink) overwrite.ExplainShrinking(findings);
  overwrite.AddTo(commit, inputs);
  return overwrite.Describe();
}

}  // namespace lakepact::pipeline
