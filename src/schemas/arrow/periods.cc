#include "schemas/arrow/periods.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <optional>
#include <string>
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

template <typename Array, typename OfDay>
columnar::ArrayPtr NumberedPeriods(const columnar::ArrayPtr& times, OfDay of_day) {
  const std::vector<int64_t> hours = HoursOf(times);
  std::vector<int32_t> numbers(hours.size());
  for (size_t row = 0; row < hours.size(); ++row) {
    numbers[row] = static_cast<int32_t>(of_day(FloorDivide(hours[row], kHoursPerDay)));
  }
  return std::make_shared<Array>(times->length(), arrow::Buffer::FromVector(std::move(numbers)),
                                 columnar::Validity(*times));
}

std::string PeriodText(int64_t hour, Period period) {
  const std::string date = FormatDate(FloorDivide(hour, kHoursPerDay));
  if (period == Period::kMonth) return date.substr(0, date.rfind('-'));
  return fmt::format("{}-{:02}", date, FloorModulo(hour, kHoursPerDay));
}

// Neighbouring rows are mostly of one hour, whose text is made once.
columnar::ArrayPtr SpelledPeriods(const columnar::ArrayPtr& times, Period period) {
  const std::vector<int64_t> hours = HoursOf(times);
  std::vector<int32_t> offsets(hours.size() + 1);
  std::string bytes;
  std::string text;
  std::optional<int64_t> spelled;
  for (int64_t row = 0; row < times->length(); ++row) {
    if (times->IsValid(row)) {
      if (std::exchange(spelled, hours[row]) != hours[row]) text = PeriodText(hours[row], period);
      bytes += text;
    }
    offsets[row + 1] = static_cast<int32_t>(bytes.size());
  }
  return std::make_shared<arrow::StringArray>(
      times->length(), arrow::Buffer::FromVector(std::move(offsets)),
      arrow::Buffer::FromString(std::move(bytes)), columnar::Validity(*times));
}

}  // namespace

columnar::ArrayPtr PeriodsOf(const columnar::ArrayPtr& times, Period period) {
  if (period == Period::kValue) return times;
  const columnar::ArrayPtr plain = columnar::Plain(times);
  if (period == Period::kDay) {
    return NumberedPeriods<arrow::Date32Array>(plain, [](int64_t day) { return day; });
  }
  if (period != Period::kYear) return SpelledPeriods(plain, period);
  return NumberedPeriods<arrow::Int32Array>(plain,
                                            [](int64_t day) { return ToCivilDate(day).year; });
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
