#include "formats/datafile/partitioner.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "formats/datafile/dictionary.h"
#include "support/columnar/reorder.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::datafile {
namespace {

using columnar::Unwrap;

// Numbers the distinct values from 0, null among them.
struct Groups {
  std::shared_ptr<arrow::ArrayData> ids;
  int64_t count = 0;

  std::span<const int32_t> of_rows() const {
    return {ids->GetValues<int32_t>(1), static_cast<size_t>(ids->length)};
  }
};

Groups GroupValues(const std::shared_ptr<arrow::Array>& column) {
  if (column->type_id() == arrow::Type::DICTIONARY) {
    return GroupValues(static_cast<const arrow::DictionaryArray&>(*column).indices());
  }
  const arrow::compute::DictionaryEncodeOptions options(
      arrow::compute::DictionaryEncodeOptions::ENCODE);
  const auto ids = Unwrap(arrow::compute::DictionaryEncode(column->data(), options)).array();
  return {.ids = ids, .count = ids->dictionary->length};
}

Groups GroupPairs(const Groups& left, const Groups& right) {
  const auto first = left.of_rows();
  const auto second = right.of_rows();
  std::vector<int64_t> pairs(first.size());
  for (size_t row = 0; row < pairs.size(); ++row) {
    pairs[row] = first[row] * right.count + second[row];
  }
  return GroupValues(std::make_shared<arrow::Int64Array>(pairs.size(), arrow::Buffer::Wrap(pairs)));
}

std::vector<Datum> PartitionAt(const arrow::RecordBatch& batch, std::span<const int> columns,
                               int64_t row) {
  std::vector<Datum> partition;
  for (const int column : columns)
    partition.push_back(columnar::DatumAt(*batch.column(column), row));
  return partition;
}

// A counting sort. Group g comes to lie between `starts[g]` and `starts[g + 1]`.
std::vector<int32_t> SortRows(const Groups& groups, std::vector<int32_t>& starts) {
  const auto ids = groups.of_rows();
  starts.assign(groups.count + 1, 0);
  for (const int32_t id : ids) ++starts[id + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int32_t> next = starts;
  std::vector<int32_t> order(ids.size());
  for (size_t row = 0; row < ids.size(); ++row) order[next[ids[row]]++] = row;
  return order;
}

}  // namespace

std::shared_ptr<arrow::RecordBatch> Join(arrow::RecordBatchVector batches) {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const auto& field : batches.front()->schema()->fields()) {
    columns.push_back(Unwrap(arrow::Concatenate(GatherColumn(batches, columns.size()))));
    fields.push_back(field->WithType(columns.back()->type()));
  }
  batches.clear();
  return arrow::RecordBatch::Make(arrow::schema(fields), columns.front()->length(), columns);
}

std::vector<PartitionRows> SplitByPartition(arrow::RecordBatchVector batches,
                                            std::span<const int> columns) {
  const auto batch = Join(std::move(batches));
  if (columns.empty()) return {{.rows = batch}};
  Groups groups = GroupValues(batch->column(columns.front()));
  for (const int column : columns.subspan(1)) {
    groups = GroupPairs(groups, GroupValues(batch->column(column)));
  }
  if (groups.count == 1) return {{.partition = PartitionAt(*batch, columns, 0), .rows = batch}};

  std::vector<int32_t> starts;
  const std::vector<int32_t> order = SortRows(groups, starts);
  // One gather per column and a plain copy per part cost less than a gather per part.
  std::vector<arrow::ArrayVector> arrays(groups.count);
  for (const auto& column : batch->columns()) {
    const auto sorted = columnar::Reorder(*column, order);
    for (int64_t group = 0; group < groups.count; ++group) {
      const auto slice = sorted->Slice(starts[group], starts[group + 1] - starts[group]);
      arrays[group].push_back(Unwrap(arrow::Concatenate({slice})));
    }
  }
  std::vector<PartitionRows> parts;
  parts.reserve(groups.count);
  for (int64_t group = 0; group < groups.count; ++group) {
    parts.push_back(
        {.partition = PartitionAt(*batch, columns, order[starts[group]]),
         .rows = arrow::RecordBatch::Make(batch->schema(), starts[group + 1] - starts[group],
                                          std::move(arrays[group]))});
  }
  return parts;
}

std::string PartitionKey(std::span<const Datum> partition) {
  std::string key;
  const auto append = [&](const auto& fixed) {
    key.append(reinterpret_cast<const char*>(&fixed), sizeof fixed);
  };
  for (const Datum& datum : partition) {
    key.push_back(static_cast<char>(datum.index()));
    std::visit(
        [&]<typename T>(const T& value) {
          if constexpr (std::is_same_v<T, std::string>) {
            append(value.size());
            key += value;
          } else if constexpr (std::is_floating_point_v<T>) {
            append(std::isnan(value) ? T{NAN} : value);
          } else if constexpr (!std::is_same_v<T, std::monostate>) {
            append(value);
          }
        },
        datum);
  }
  return key;
}

}  // namespace lakepact::datafile
