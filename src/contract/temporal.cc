#include "contract/temporal.h"

#include <fmt/format.h>

#include "base/origin.h"
#include "base/text.h"
#include "contract/storage_type.h"

namespace lakepact::contract {
namespace {

// An offset does not move a date, but a time of day would be lost.
std::optional<int32_t> ToDate(const DateTime& moment) {
  return moment.time.value_or(0) == 0 ? moment.day : std::nullopt;
}

std::optional<int64_t> ToTime(const DateTime& moment) {
  if (moment.day || !moment.time) return std::nullopt;
  return FloorModulo(*moment.time - moment.offset.value_or(0) * kMicrosPerSecond, kMicrosPerDay);
}

bool NamesIsoFormat(std::string_view format) {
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
  try {
    if (!strptime.empty() && strptime != "any") {
      pattern_ = DatePattern::FromStrptime(strptime);
    } else if (format && !NamesIsoFormat(format->text)) {
      pattern_.emplace(format->text);
    }
  } catch (const Error& error) {
    findings.Add(At(format ? format->origin : field.origin, error.diagnostic()));
  }
}

std::optional<int64_t> TemporalParser::Parse(std::string_view text, bool use_pattern) const {
  const bool is_iso = !use_pattern || !pattern_;
  if (const int64_t clock = is_iso ? ParseUsualClock(text) : kUnusualClock;
      clock != kUnusualClock) {
    if (type_.kind == TypeKind::kTimestamp) {
      return type_.has_timezone ? zone_.ToInstant(clock) : clock;
    }
    if (type_.kind == TypeKind::kDate && clock % kMicrosPerDay == 0) return clock / kMicrosPerDay;
  }
  const std::optional<DateTime> moment = is_iso ? ParseIsoDateTime(text) : pattern_->Parse(text);
  if (!moment) return std::nullopt;
  if (type_.kind == TypeKind::kTimestamp) return ToTimestamp(*moment);
  if (type_.kind == TypeKind::kDate) return ToDate(*moment);
  return ToTime(*moment);
}

std::optional<int64_t> TemporalParser::ToTimestamp(const DateTime& moment) const {
  if (!moment.day) return std::nullopt;
  const int64_t clock = *moment.day * kMicrosPerDay + moment.time.value_or(0);
  if (!moment.offset) return type_.has_timezone ? zone_.ToInstant(clock) : clock;
  const int64_t instant = clock - *moment.offset * kMicrosPerSecond;
  return type_.has_timezone ? instant : zone_.ToWallClock(instant);
}

}  // namespace lakepact::contract
