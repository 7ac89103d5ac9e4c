#include "lake/paimon/table/absent_marks.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <string>
#include <utility>

#include "support/columnar/status.h"

namespace lakepact::table {
namespace {

bool HasBit(std::string_view bits, int column) { return (bits[column / 8] >> column % 8 & 1) != 0; }

size_t WidthOf(const Binding& binding) { return (binding.schema.fields.size() + 7) / 8; }

}  // namespace

columnar::ArrayPtr MarkAbsent(const Binding& binding, const BatchRole& role, int64_t rows) {
  const size_t width = WidthOf(binding);
  std::string bits(rows * width, '\0');
  for (const auto& [given, lacking] : role.absent) {
    const std::string& name = binding.conformer.given().at(given).name;
    const size_t column = FindField(binding.schema.fields, name).value();
    for (const int32_t row : lacking)
      bits[row * width + column / 8] |= static_cast<char>(1 << column % 8);
  }
  std::vector<int32_t> offsets(rows + 1);
  for (size_t row = 0; row < offsets.size(); ++row)
    offsets[row] = static_cast<int32_t>(row * width);
  return std::make_shared<arrow::BinaryArray>(rows, arrow::Buffer::FromVector(std::move(offsets)),
                                              arrow::Buffer::FromString(std::move(bits)));
}

AbsentMarks::AbsentMarks(const KeyPlan& plan, const arrow::RecordBatch& rows)
    : never_given_(plan.binding.schema.fields.size()) {
  for (const int column : plan.never_given) never_given_[column] = true;
  std::string any(WidthOf(plan.binding), '\0');
  if (plan.marks_absent) {
    const columnar::ValueBytes& marks = marks_.emplace(*rows.column(rows.num_columns() - 1));
    for (int64_t row = 0; row < rows.num_rows(); ++row) {
      for (size_t i = 0; i < any.size(); ++i) any[i] |= marks[row][i];
    }
  }
  for (int column = 0; column < std::ssize(never_given_); ++column) {
    if (!never_given_[column] && !HasBit(any, column)) continue;
    any_ = true;
    if (!std::ranges::contains(plan.changes.columns(), column)) columns_.push_back(column);
  }
}

bool AbsentMarks::Lacks(int64_t row, int column) const {
  return never_given_[column] || (marks_ && HasBit((*marks_)[row], column));
}

BatchPtr AbsentMarks::Unmarked(const BatchPtr& rows) const {
  return marks_ ? columnar::Unwrap(rows->RemoveColumn(rows->num_columns() - 1)) : rows;
}

}  // namespace lakepact::table
