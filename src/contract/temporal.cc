#include "contract/temporal.h"

#include <fmt/format.h>
#include <algorithm>
#include <string>
#include <utility>

#include "contract/epoch.h"
#include "contract/physical_type.h"
#include "contract/rounding.h"
#include "contract/storage_type.h"
#include "support/base/database_dates.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

// 0001-01-01 and 9999-12-31.
constexpr int32_t kFirstDay = -719'162;
constexpr int32_t kLastDay = 2'932'896;

// The digits of a second's fraction beyond the sixth; empty if there are none.
std::string_view FinerDigits(std::string_view text) {
  for (size_t mark = text.find_first_of(".,:"); mark != std::string_view::npos;
       mark = text.find_first_of(".,:", mark + 1)) {
    const std::string_view rest = text.substr(mark + 1);
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (digits.size() > kDefaultTimePrecision) return digits.substr(kDefaultTimePrecision);
  }
  return {};
}

// An offset does not move a date, but a time of day would be lost.
std::optional<int32_t> ToDate(const DateTime& moment) {
  return moment.time.value_or(0) == 0 ? moment.day : std::nullopt;
}

std::optional<int64_t> ToTime(const DateTime& moment) {
  if (moment.day || !moment.time) return std::nullopt;
  return FloorModulo(*moment.time - moment.offset.value_or(0) * kMicrosPerSecond, kMicrosPerDay);
}

bool StartsAsIsoFormat(std::string_view format) {
  const std::string name = AsciiLower(format);
  return name.starts_with("iso") || name.starts_with("rfc3339") || name.starts_with("date") ||
         name.starts_with("time");
}

}  // namespace

TemporalParser::TemporalParser(const Field& field, Diagnostics& findings) : type_(field.type) {
  if (const auto zone = TimeZone::Find(type_.default_timezone)) {
    zone_ = *zone;
  } else {
    findings.Add({.code = codes::kUnusableOption,
                  .message = fmt::format("\"{}\" is not a time zone", type_.default_timezone),
                  .path = field.origin.path,
                  .span = field.origin.span,
                  .hint = "use a name such as Europe/Berlin, or an offset such as +02:00"});
  }
  const std::optional<Literal>& format = field.constraints.format;
  const std::string& strptime = field.spelling.strptime;
  if (!IsTemporal(type_)) return;
  epoch_ = EpochOf(field);
  if (epoch_) return;
  try {
    if (!strptime.empty() && strptime != "any") {
      pattern_ = DatePattern::FromStrptime(strptime);
    } else if (format && !StartsAsIsoFormat(format->text)) {
      pattern_.emplace(format->text);
    }
  } catch (const Error& error) {
    findings.Add(At(format ? format->origin : field.origin, error.diagnostic()));
  }
}

std::optional<int64_t> TemporalParser::Parse(std::string_view text, bool use_pattern) const {
  const bool is_iso = !use_pattern || !pattern_;
  if (type_.kind == TypeKind::kTime && is_iso && text == "24:00:00") return kMicrosPerDay;
  if (epoch_ && use_pattern) {
    if (const std::optional<Number> count = Number::Parse(text)) return ParseCount(*count);
  }
  if (type_.rounding != Rounding::kNone) return ParseRounded(text, is_iso);
  if (const int64_t clock = is_iso ? ParseUsualClock(text) : kUnusualClock;
      clock != kUnusualClock) {
    if (type_.kind == TypeKind::kTimestamp) {
      return type_.has_timezone ? zone_.ToInstant(clock) : clock;
    }
    if (type_.kind == TypeKind::kDate && clock % kMicrosPerDay == 0) return clock / kMicrosPerDay;
  }
  const std::optional<DateTime> moment =
      is_iso ? ParseDatabaseDateTime(text) : pattern_->Parse(text);
  return moment ? ToValue(*moment) : std::nullopt;
}

// A count in a finer unit than the declared one gives a year beyond 9999, and so fails.
std::optional<int64_t> TemporalParser::ParseCount(const Number& count) const {
  // The digits that turn each unit into microseconds, in the order of Epoch::Unit.
  static constexpr int kScales[] = {0, 6, 3, 0, -3};
  const Epoch& epoch = epoch_.value();
  const Number::Scaled scaled = count.Scale(kScales[std::to_underlying(epoch.unit)]);
  const bool counts_days = epoch.unit == Epoch::Unit::kDays;
  const int64_t per_day = counts_days ? 1 : kMicrosPerDay;
  if (scaled.floor < Int128{kFirstDay} * per_day ||
      scaled.floor >= Int128{kLastDay + 1} * per_day || (counts_days && !scaled.exact)) {
    return std::nullopt;
  }
  const auto ticks = static_cast<int64_t>(scaled.floor);
  DateTime moment{.day = static_cast<int32_t>(FloorDivide(ticks, per_day)),
                  .time = FloorModulo(ticks, per_day)};
  if (!epoch.is_local && !counts_days) moment.offset = 0;
  if (type_.kind == TypeKind::kTime && moment.day == 0) moment.day.reset();
  return Round(moment, scaled);
}

std::optional<int64_t> TemporalParser::ParseRounded(std::string_view text, bool is_iso) const {
  const auto read = [&](std::string_view spelt) {
    return is_iso ? ParseDatabaseDateTime(spelt) : pattern_.value().Parse(spelt);
  };
  if (const std::optional<DateTime> moment = read(text)) return Round(*moment, {});
  const std::string_view finer = FinerDigits(text);
  if (finer.empty()) return std::nullopt;
  const std::optional<DateTime> moment =
      read(std::string(text).erase(finer.data() - text.data(), finer.size()));
  if (!moment) return std::nullopt;
  return Round(*moment, Number::Parse(finer).value().Scale(-static_cast<int>(finer.size())));
}

std::optional<int64_t> TemporalParser::Round(DateTime moment, const Number::Scaled& finer) const {
  if (type_.rounding == Rounding::kNone || type_.kind == TypeKind::kDate || !moment.time) {
    return finer.exact ? ToValue(moment) : std::nullopt;
  }
  const auto step =
      static_cast<int64_t>(PowerOfTen(std::max(kDefaultTimePrecision - type_.precision, 0)));
  const int64_t dropped = *moment.time % step;
  Number::Scaled steps{
      .floor = *moment.time / step, .exact = finer.exact && dropped == 0, .rest = finer.rest};
  if (step > 1) steps.rest = 2 * dropped + (finer.exact ? 0 : 1) <=> step;
  *moment.time -= dropped;
  // The last moment of a day or of the year 9999 has no later one to go to.
  const bool is_last =
      *moment.time + step == kMicrosPerDay && moment.day.value_or(kLastDay) == kLastDay;
  if (!is_last && RoundsUp(steps, type_.rounding)) *moment.time += step;
  return ToValue(moment);
}

std::optional<int64_t> TemporalParser::ToValue(const DateTime& moment) const {
  if (type_.kind == TypeKind::kTimestamp) return ToTimestamp(moment);
  if (type_.kind == TypeKind::kDate) return ToDate(moment);
  return ToTime(moment);
}

std::optional<int64_t> TemporalParser::ToTimestamp(const DateTime& moment) const {
  if (!moment.day) return std::nullopt;
  const int64_t clock = *moment.day * kMicrosPerDay + moment.time.value_or(0);
  if (!moment.offset) return type_.has_timezone ? zone_.ToInstant(clock) : clock;
  const int64_t instant = clock - *moment.offset * kMicrosPerSecond;
  return type_.has_timezone ? instant : zone_.ToWallClock(instant);
}

}  // namespace lakepact::contract
