#include "run/pass/partition_tally.h"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <utility>

#include "check/masking/mask_values.h"
#include "formats/datafile/partitioner.h"
#include "schemas/arrow/periods.h"
#include "schemas/arrow/types.h"
#include "sinks/partitions/overwrite_record.h"
#include "sinks/partitions/partition_name.h"

namespace lakepact::pipeline {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;

// The table may have a wider type than the contract.
ArrayPtr AsStored(const ArrayPtr& values, const DataType& type) {
  const columnar::TypePtr stored = ToArrowType(type);
  if (IsText(type) || values->type()->Equals(stored)) return values;
  const ArrayPtr cast = columnar::TryCast(columnar::Plain(values), stored);
  return cast ? cast : values;
}

}  // namespace

std::vector<PartitionGroup> GroupRows(const std::vector<ArrayPtr>& sources,
                                      const table::Schema& schema, int64_t rows) {
  const std::vector<DataField> columns = schema.PartitionFields();
  if (rows == 0) return {};
  Rows all(rows);
  std::ranges::iota(all, 0);
  if (columns.empty()) return {{.rows = std::move(all)}};
  std::vector<ArrayPtr> arrays = {
      std::make_shared<arrow::Int32Array>(rows, arrow::Buffer::FromVector(std::move(all)))};
  std::vector<int> keys;
  for (size_t i = 0; i < columns.size(); ++i) {
    keys.push_back(static_cast<int>(arrays.size()));
    arrays.push_back(
        AsStored(table::PeriodsOf(sources[i], schema.partitions[i].period), columns[i].type));
  }
  std::vector<PartitionGroup> groups;
  for (datafile::PartitionRows& part : datafile::SplitByPartition({sink::BatchOf(arrays)}, keys)) {
    const auto* const first = part.rows->column_data(0)->GetValues<int32_t>(1);
    groups.push_back({std::move(part.partition), Rows(first, first + part.rows->num_rows())});
  }
  return groups;
}

PartitionGrouper::PartitionGrouper(const Job& job, const table::Schema& schema,
                                   const std::vector<AddedColumn>& added, const std::string& run_id,
                                   const sink::Moment& now)
    : job_(&job), schema_(schema) {
  for (const table::PartitionColumn& partition : schema.partitions) {
    const DataField& field = schema.fields[FindField(schema.fields, partition.source).value()];
    Column& column = columns_.emplace_back();
    column.type = field.type;
    for (const cast::FieldRef& given : job.stored_fields()) {
      if (given.name == field.name) column.field = &given;
    }
    for (const AddedColumn& filled : added) {
      if (filled.field.stored_name() != field.name) continue;
      column.added.emplace(std::vector{filled}, job.source().inputs(), run_id, now);
    }
  }
}

std::vector<PartitionGroup> PartitionGrouper::Group(const cast::Batch& batch,
                                                    const Verdict& verdict) const {
  if (columns_.empty()) return GroupRows({}, schema_, batch.rows());
  Rows unknown;
  unknown.reserve(batch.origin.malformed.size());
  for (const source::MalformedRow& row : batch.origin.malformed) {
    unknown.push_back(static_cast<int32_t>(row.index));
  }
  std::vector<ArrayPtr> values;
  for (const Column& column : columns_) {
    if (column.field != nullptr) {
      const cast::Column& cast = column.field->In(batch);
      unknown = columnar::Union(unknown, cast.failed);
      if (const size_t index = column.field->path.front(); index < verdict.withheld.size()) {
        unknown = columnar::Union(unknown, verdict.withheld[index]);
      }
      values.push_back(MaskValues(column.field->field(), cast.values));
      continue;
    }
    const ArrayPtr nulls = columnar::Nulls(ToArrowType(column.type), batch.rows());
    values.push_back(
        column.added ? column.added->Extend(sink::BatchOf({nulls}), batch.origin.input)->column(1)
                     : nulls);
  }
  std::vector<PartitionGroup> groups = GroupRows(values, schema_, batch.rows());
  if (unknown.empty()) return groups;
  for (PartitionGroup& group : groups) group.rows = columnar::Difference(group.rows, unknown);
  std::erase_if(groups, [](const PartitionGroup& group) { return group.rows.empty(); });
  return groups;
}

void MergeCounts(const PartitionCounts& from, PartitionCounts& into) {
  for (const auto& [key, count] : from) {
    const auto [place, is_new] = into.emplace(key, count);
    if (is_new) continue;
    PartitionCount& sum = place->second;
    sum.accepted += count.accepted;
    sum.rejected += count.rejected;
    sum.inputs.insert_range(count.inputs);
  }
}

void PartitionTally::Add(std::span<const Datum> values, int input, int64_t accepted,
                         int64_t rejected) {
  const std::string key = datafile::PartitionKey(values);
  const std::scoped_lock lock(mutex_);
  PartitionCount& count = counts_[key];
  if (count.inputs.empty()) {
    count.name = sink::NamePartition(values, columns_);
    count.digest = sink::DigestPartition(values, columns_);
  }
  count.accepted += accepted;
  count.rejected += rejected;
  count.inputs.insert(input);
}

void PartitionTally::Add(const PartitionGroup& group, int input, const Rows& rejected) {
  const int64_t bad = rejected.empty() ? 0 : std::ranges::count_if(group.rows, [&](int32_t row) {
    return std::ranges::binary_search(rejected, row);
  });
  Add(group.values, input, std::ssize(group.rows) - bad, bad);
}

}  // namespace lakepact::pipeline
