#include "lake/rows/columns.h"

#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>
#include "lakepact/diagnostic.h"
#include "schemas/arrow/types.h"
#include "support/base/text.h"
#include "support/columnar/select.h"

namespace lakepact::table {
namespace {

// An array of nulls has zeroed buffers, which read as zeros and empty values once they are valid.
std::shared_ptr<arrow::ArrayData> ZeroWhereRequired(const arrow::ArrayData& nulls, bool nullable) {
  auto data = nulls.Copy();
  if (!nullable) {
    data->buffers[0] = nullptr;
    data->null_count = 0;
  }
  for (int i = 0; i < data->type->num_fields(); ++i) {
    data->child_data[i] = ZeroWhereRequired(*data->child_data[i], data->type->field(i)->nullable());
  }
  return data;
}

}  // namespace

std::string ChildPath(const std::string& parent, const DataType& type, size_t child) {
  if (type.root == TypeRoot::kMap) return parent + (child == 0 ? ".key" : ".value");
  if (type.root != TypeRoot::kRow) return parent + "[]";
  return (parent.empty() ? "" : parent + ".") + type.children[child].name;
}

std::vector<int> ColumnIndexes(const std::vector<DataField>& fields,
                               const std::vector<std::string>& names, std::string_view role) {
  std::vector<int> indexes;
  for (const std::string& name : names) {
    const std::optional<size_t> index = FindField(fields, name);
    if (!index) {
      const std::vector<std::string_view> known(std::from_range,
                                                std::views::transform(fields, &DataField::name));
      throw Error(codes::kInvalidArgument, fmt::format("the {} \"{}\" is not a column", role, name),
                  SuggestClosest(name, known));
    }
    if (std::ranges::count(names, name) > 1) {
      throw Error(codes::kInvalidArgument, fmt::format("the {} \"{}\" is named twice", role, name));
    }
    indexes.push_back(static_cast<int>(*index));
  }
  return indexes;
}

std::vector<int64_t> CountFrom(int64_t first, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::ranges::iota(numbers, first);
  return numbers;
}

std::shared_ptr<arrow::RecordBatch> Blanked(const std::vector<DataField>& fields,
                                            const arrow::RecordBatch& rows,
                                            const std::vector<std::string>& kept) {
  arrow::FieldVector result;
  arrow::ArrayVector columns;
  for (const DataField& field : fields) {
    if (std::ranges::contains(kept, field.name)) {
      columns.push_back(rows.GetColumnByName(field.name));
    } else {
      const auto nulls = columnar::Nulls(ToArrowType(field.type), rows.num_rows());
      columns.push_back(arrow::MakeArray(ZeroWhereRequired(*nulls->data(), field.type.nullable)));
    }
    result.push_back(arrow::field(field.name, columns.back()->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(std::move(result)), rows.num_rows(),
                                  std::move(columns));
}

}  // namespace lakepact::table
