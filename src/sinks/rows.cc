#include "sinks/rows.h"

#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <chrono>
#include <utility>

#include "check/cast/caster.h"
#include "check/cast/stored_field.h"
#include "formats/datafile/partitioner.h"
#include "lake/write/commit.h"
#include "schemas/arrow/types.h"
#include "support/base/calendar.h"
#include "support/base/database_dates.h"
#include "support/columnar/reorder.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"

namespace lakepact::sink {

BatchPtr BatchOf(const std::vector<ArrayPtr>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector plain;
  for (const ArrayPtr& column : columns) {
    plain.push_back(column->type_id() == arrow::Type::DICTIONARY ? columnar::Plain(column)
                                                                 : column);
    fields.push_back(arrow::field("", plain.back()->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), columns.front()->length(), plain);
}

ArrayPtr Int64Column(std::vector<int64_t> values) {
  const int64_t length = std::ssize(values);
  return std::make_shared<arrow::Int64Array>(length, arrow::Buffer::FromVector(std::move(values)));
}

ArrayPtr Pick(const ArrayPtr& values, const std::vector<int32_t>& rows) {
  return columnar::Reorder(*BatchOf({values})->column(0), rows);
}

ArrayPtr Repeat(const ArrayPtr& values, int64_t count) {
  return Pick(values, std::vector<int32_t>(count));
}

ArrayPtr TextColumn(const std::vector<std::string>& values) {
  return columnar::TextArray({values.begin(), values.end()});
}

ArrayPtr ParseText(const DataField& field, const ArrayPtr& text, std::string_view where) {
  if (IsText(field.type)) return text;
  const contract::Field wanted = cast::CastField(field);
  Diagnostics unused;
  const cast::Column column = cast::Caster(wanted, unused).Cast(text);
  // The cast gives integers at least 32 bits.
  const ArrayPtr values =
      columnar::TryCast(columnar::Plain(column.values), ToArrowType(field.type));
  if (column.failed.empty() && values) return values;
  throw Error(codes::kSchemaMismatch,
              fmt::format("{} has a value for \"{}\" that is no {}", where, field.name,
                          ToString(field.type)),
              "declare the column with a type that holds it");
}

ArrayPtr ParseConstant(const DataField& field, const std::optional<std::string>& text) {
  if (!text) return columnar::Nulls(ToArrowType(field.type), 1);
  return ParseText(field, columnar::ToValidText(columnar::TextArray({*text})), "the contract");
}

std::optional<Moment> ParseMoment(std::string_view text) {
  const std::optional<DateTime> parsed = ParseDatabaseDateTime(text);
  if (!parsed || !parsed->day) return std::nullopt;
  return Moment{*parsed->day * kMicrosPerDay + parsed->time.value_or(0) -
                    parsed->offset.value_or(0) * kMicrosPerSecond,
                std::string(text)};
}

Moment Now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t micros = std::chrono::duration_cast<std::chrono::microseconds>(now).count();
  return {micros, FormatTimestamp(micros) + "Z"};
}

Moments ReadMoments(const ArrayPtr& values, std::string_view column) {
  const ArrayPtr text = columnar::ToText(values);
  const columnar::ValueBytes bytes(*text);
  Moments moments(text->length());
  for (int64_t row = 0; row < text->length(); ++row) {
    if (text->IsNull(row)) continue;
    moments[row] = ParseMoment(bytes[row]);
    if (moments[row]) continue;
    throw Error(codes::kSchemaMismatch,
                fmt::format("\"{}\" holds a value that is no ISO 8601 date or timestamp", column),
                "declare it as a date or a timestamp, so that such rows are quarantined");
  }
  return moments;
}

ArrayPtr MomentColumn(const DataType& type, const Moments& moments) {
  std::vector<std::string_view> texts;
  std::vector<int32_t> days;
  std::vector<int64_t> micros;
  columnar::Rows nulls;
  for (const std::optional<Moment>& moment : moments) {
    if (!moment) nulls.push_back(static_cast<int32_t>(texts.size()));
    texts.push_back(moment ? std::string_view(moment->text) : "");
    micros.push_back(moment ? moment->micros : 0);
    days.push_back(static_cast<int32_t>(FloorDivide(micros.back(), kMicrosPerDay)));
  }
  if (IsText(type)) return columnar::WithNulls(columnar::TextArray(texts), nulls);
  const auto values = IsTimestamp(type) ? arrow::Buffer::FromVector(std::move(micros))
                                        : arrow::Buffer::FromVector(std::move(days));
  return columnar::WithNulls(arrow::MakeArray(arrow::ArrayData::Make(
                                 ToArrowType(type), std::ssize(moments), {nullptr, values})),
                             nulls);
}

}  // namespace lakepact::sink
