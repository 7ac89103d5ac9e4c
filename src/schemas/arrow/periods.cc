#include "schemas/arrow/periods.h"

#include <arrow/array/array_binary.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <string>
#include <unordered_map>
#include <utility>

#include "support/base/calendar.h"
#include "support/columnar/status.h"

namespace lakepact::table {
namespace {

constexpr int64_t kHoursPerDay = 24;

// Since 1970.
std::vector<int64_t> HoursOf(const columnar::ArrayPtr& times) {
  std::vector<int64_t> hours(times->length());
  if (times->type_id() == arrow::Type::DATE32) {
    const auto* const days = times->data()->GetValues<int32_t>(1);
    for (size_t row = 0; row < hours.size(); ++row) hours[row] = days[row] * kHoursPerDay;
    return hours;
  }
  // Every table and contract keeps timestamps in microseconds.
  if (times->type_id() != arrow::Type::TIMESTAMP ||
      static_cast<const arrow::TimestampType&>(*times->type()).unit() != arrow::TimeUnit::MICRO) {
    throw Error(codes::kUnsupported, "cannot take the period of a " + times->type()->ToString());
  }
  const auto* const micros = times->data()->GetValues<int64_t>(1);
  for (size_t row = 0; row < hours.size(); ++row) {
    hours[row] = FloorDivide(micros[row], kMicrosPerDay / kHoursPerDay);
  }
  return hours;
}

std::string PeriodText(int64_t hour, Period period) {
  std::string text = FormatDate(FloorDivide(hour, kHoursPerDay));
  if (period == Period::kHour) text += fmt::format("-{:02}", FloorModulo(hour, kHoursPerDay));
  if (period >= Period::kMonth) text.resize(text.rfind('-'));
  if (period == Period::kYear) text.resize(text.rfind('-'));
  return text;
}

}  // namespace

columnar::ArrayPtr PeriodsOf(const columnar::ArrayPtr& times, Period period) {
  if (period == Period::kValue) return times;
  const columnar::ArrayPtr plain = columnar::Plain(times);
  const std::vector<int64_t> hours = HoursOf(plain);
  std::vector<int32_t> offsets(hours.size() + 1);
  std::string bytes;
  // By the hour, or else by the day. A batch has few of them, so each is spelled once.
  std::unordered_map<int64_t, std::string> texts;
  for (int64_t row = 0; row < plain->length(); ++row) {
    if (plain->IsValid(row)) {
      const int64_t hour = hours[row];
      std::string& text = texts[period == Period::kHour ? hour : FloorDivide(hour, kHoursPerDay)];
      if (text.empty()) text = PeriodText(hour, period);
      bytes += text;
    }
    offsets[row + 1] = static_cast<int32_t>(bytes.size());
  }
  return std::make_shared<arrow::StringArray>(
      plain->length(), arrow::Buffer::FromVector(std::move(offsets)),
      arrow::Buffer::FromString(std::move(bytes)), columnar::Validity(*plain));
}

PeriodFiller::PeriodFiller(const PartitionColumns& columns, const std::vector<DataField>& fields) {
  for (const PartitionColumn& column : columns) {
    if (!column.is_derived()) continue;
    steps_.push_back({.from = static_cast<int>(FindField(fields, column.source).value()),
                      .to = static_cast<int>(FindField(fields, column.name).value()),
                      .period = column.period});
  }
}

std::shared_ptr<arrow::RecordBatch> PeriodFiller::Fill(
    std::shared_ptr<arrow::RecordBatch> rows) const {
  for (const Step& step : steps_) {
    const columnar::ArrayPtr periods = PeriodsOf(rows->column(step.from), step.period);
    rows = columnar::Unwrap(rows->SetColumn(
        step.to, rows->schema()->field(step.to)->WithType(periods->type()), periods));
  }
  return rows;
}

}  // namespace lakepact::table
