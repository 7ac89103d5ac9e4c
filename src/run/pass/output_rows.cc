#include "run/pass/output_rows.h"

#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <array>

#include "check/cast/exports.h"
#include "check/masking/mask_values.h"
#include "schemas/arrow/types.h"
#include "support/base/text.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::pipeline {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;

constexpr std::array<std::string_view, 4> kAddedColumns = {"_errors", "_source", "_row", "_run_id"};

DataType ErrorsType() {
  return {.root = TypeRoot::kArray, .children = {{.type = {.root = TypeRoot::kVarChar}}}};
}

// Under a null object even a required field is null, but Parquet's writer wants a value there.
ArrayPtr FillRequired(const ArrayPtr& values, bool nullable) {
  ArrayPtr result = values;
  if (arrow::is_nested(values->type_id())) {
    const bool is_map = values->type_id() == arrow::Type::MAP;
    const arrow::DataType& members = is_map ? *values->type()->field(0)->type() : *values->type();
    columnar::NestedParts parts = columnar::Split(values);
    for (int i = 0; i < members.num_fields(); ++i) {
      parts.children[i] = FillRequired(parts.children[i], members.field(i)->nullable());
    }
    result = columnar::Assemble(values->type(), parts);
  }
  if (nullable || result->null_count() == 0) return result;
  const auto data = result->data()->Copy();
  data->buffers[0] = nullptr;
  data->null_count = 0;
  return arrow::MakeArray(data);
}

std::shared_ptr<arrow::RecordBatch> MakeBatch(const std::vector<std::string_view>& names,
                                              const std::vector<ArrayPtr>& columns) {
  arrow::FieldVector fields;
  for (size_t i = 0; i < names.size(); ++i) {
    fields.push_back(arrow::field(std::string(names[i]), columns[i]->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), columns.front()->length(), columns);
}

// The source's own spelling, unless something in it is masked: then only cast values are safe.
ArrayPtr QuarantinedText(const cast::FieldRef& field, const cast::Column& column,
                         const Rows& rows) {
  const ArrayPtr values = field.IsConfidential()
                              ? MaskValues(field.field(), columnar::Take(column.values, rows))
                              : columnar::Take(column.raw, rows);
  return columnar::ToValidText(cast::HoldsBytes(field.field()) ? columnar::WithBytesSpelled(values)
                                                               : values);
}

ArrayPtr WithoutWithheld(const ArrayPtr& text, const Verdict& verdict, size_t column) {
  if (column >= verdict.withheld.size() || verdict.withheld[column].empty()) return text;
  const columnar::ValueBytes values(*text);
  std::vector<std::string_view> shown;
  shown.reserve(verdict.rejected.size());
  for (int32_t i = 0; i < std::ssize(verdict.rejected); ++i) {
    shown.push_back(verdict.Withholds(column, verdict.rejected[i]) ? kRedacted : values[i]);
  }
  return columnar::WithNulls(columnar::TextArray(shown), columnar::NullRows(*text));
}

// A malformed record's text cannot be told apart by column, so it goes whole into the first.
ArrayPtr WithMalformedText(const ArrayPtr& text, const cast::Batch& batch, const Rows& rows) {
  const columnar::ValueBytes values(*text);
  std::vector<std::string_view> merged;
  Rows nulls;
  auto malformed = batch.origin.malformed.begin();
  for (int32_t i = 0; i < std::ssize(rows); ++i) {
    const bool is_malformed =
        malformed != batch.origin.malformed.end() && malformed->index == rows[i];
    merged.push_back(is_malformed ? (malformed++)->text : values[i]);
    if (!is_malformed && text->IsNull(i)) nulls.push_back(i);
  }
  return columnar::ToValidText(columnar::WithNulls(columnar::TextArray(merged), nulls));
}

ArrayPtr ErrorNames(const Verdict& verdict) {
  columnar::NestedParts parts{.length = std::ssize(verdict.rejected), .offsets = {0}};
  std::vector<std::string_view> names;
  std::vector<size_t> next(verdict.failures.size());
  for (const int32_t row : verdict.rejected) {
    for (size_t i = 0; i < next.size(); ++i) {
      const Verdict::Failure& failure = verdict.failures[i];
      if (next[i] == failure.rows.size() || failure.rows[next[i]] != row) continue;
      names.push_back(failure.rule);
      ++next[i];
    }
    parts.offsets.push_back(static_cast<int32_t>(names.size()));
  }
  parts.children = {columnar::TextArray(names)};
  return columnar::Assemble(ToArrowType(ErrorsType()), parts);
}

ArrayPtr RowNumbers(const cast::Batch& batch, const Rows& rows) {
  std::vector<int64_t> numbers(rows.begin(), rows.end());
  for (int64_t& number : numbers) number = batch.origin.RowNumber(number);
  return std::make_shared<arrow::Int64Array>(std::ssize(rows),
                                             arrow::Buffer::FromVector(std::move(numbers)));
}

}  // namespace

std::shared_ptr<arrow::RecordBatch> AcceptedRows(std::span<const cast::FieldRef> fields,
                                                 const cast::Batch& batch, const Verdict& verdict) {
  const ArrayPtr filter =
      verdict.rejected.empty() ? nullptr : columnar::AllBut(verdict.rejected, batch.rows());
  std::vector<std::string_view> names;
  std::vector<ArrayPtr> columns;
  for (const cast::FieldRef& field : fields) {
    const ArrayPtr masked = MaskValues(field.field(), field.In(batch).values);
    names.push_back(field.name);
    columns.push_back(
        FillRequired(filter ? columnar::Keep(masked, filter) : masked, /*nullable=*/true));
  }
  return MakeBatch(names, columns);
}

columnar::Rows AmongAccepted(const columnar::Rows& rows, const Verdict& verdict) {
  columnar::Rows accepted = columnar::Difference(rows, verdict.rejected);
  for (int32_t& row : accepted) {
    row -= static_cast<int32_t>(std::ranges::lower_bound(verdict.rejected, row) -
                                verdict.rejected.begin());
  }
  return accepted;
}

table::BatchRole RoleOf(const cast::Batch& batch, const Verdict& verdict) {
  table::BatchRole role{.position = batch.first_position()};
  if (verdict.deletes.empty()) return role;
  role.deletes.resize(batch.rows() - verdict.rejected.size());
  for (const int32_t row : AmongAccepted(verdict.deletes, verdict)) role.deletes[row] = true;
  return role;
}

std::vector<DataField> QuarantineFields(const std::vector<contract::Field>& fields) {
  std::vector<DataField> result;
  for (const contract::Field& field : fields) {
    const bool clashes = std::ranges::contains(kAddedColumns, AsciiLower(field.stored_name()));
    result.push_back({.name = field.stored_name() + (clashes ? "_value" : "")});
  }
  const DataType text{.root = TypeRoot::kVarChar};
  const std::array types = {ErrorsType(), text, DataType{.root = TypeRoot::kBigInt}, text};
  for (size_t i = 0; i < types.size(); ++i) {
    result.push_back({.name = std::string(kAddedColumns[i]), .type = types[i]});
  }
  return result;
}

std::shared_ptr<arrow::RecordBatch> QuarantinedRows(const cast::TypedSource& source,
                                                    const cast::Batch& batch,
                                                    const Verdict& verdict,
                                                    std::string_view source_path,
                                                    std::string_view run_id) {
  const Rows& rows = verdict.rejected;
  std::vector<std::string_view> names;
  std::vector<ArrayPtr> columns;
  for (const cast::FieldRef& field : source.fields()) {
    names.push_back(field.name);
    const ArrayPtr text = QuarantinedText(field, field.In(batch), rows);
    columns.push_back(WithoutWithheld(text, verdict, columns.size()));
  }
  if (!batch.origin.malformed.empty() &&
      std::ranges::none_of(source.fields(), &cast::FieldRef::IsConfidential)) {
    columns.front() = WithMalformedText(columns.front(), batch, rows);
  }
  const auto repeated = [&](std::string_view text) {
    return columnar::ToValidText(columnar::TextArray(std::vector(rows.size(), text)));
  };
  names.append_range(kAddedColumns);
  columns.insert(columns.end(), {ErrorNames(verdict), repeated(source_path),
                                 RowNumbers(batch, rows), repeated(run_id)});
  return MakeBatch(names, columns);
}

}  // namespace lakepact::pipeline
