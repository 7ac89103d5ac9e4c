#include "lake/paimon/partition_text.h"

#include <fmt/format.h>
#include <utf8proc.h>
#include <chrono>

#include "lakepact/diagnostic.h"

namespace lakepact::paimon {
namespace {

// Java's Character.isWhitespace, which leaves out the no-break spaces.
bool IsJavaSpace(utf8proc_int32_t point) {
  if (point < 0x80) return (point >= 0x09 && point <= 0x0d) || (point >= 0x1c && point <= 0x20);
  if (point == 0xa0 || point == 0x2007 || point == 0x202f) return false;
  const utf8proc_category_t category = utf8proc_category(point);
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
}

bool IsBlank(std::string_view text) {
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       text.size(), &point);
    if (size <= 0 || !IsJavaSpace(point)) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string DecimalText(Int128 unscaled, int scale) {
  const UInt128 magnitude = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;
  std::string digits = fmt::format("{:0{}}", magnitude, scale + 1);
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return (unscaled < 0 ? "-" : "") + digits;
}

std::string DateText(int64_t days) {
  constexpr int64_t kFirstDay = -719'162;  // 0001-01-01
  constexpr int64_t kLastDay = 2'932'896;  // 9999-12-31
  if (days < kFirstDay || days > kLastDay) {
    throw Error(codes::kUnsupported, "a partition value lies outside the years 1 to 9999");
  }
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string TimestampText(int64_t ticks, int precision, bool legacy) {
  constexpr int64_t kNanosPerSecond = 1'000'000'000;
  const int64_t per_second = precision > 6 ? kNanosPerSecond : 1'000'000;
  const int64_t per_day = per_second * 86'400;
  const int64_t in_day = (ticks % per_day + per_day) % per_day;
  const int64_t seconds = in_day / per_second;
  const int64_t nanos = in_day % per_second * (kNanosPerSecond / per_second);
  std::string text =
      fmt::format("{}{}{:02}:{:02}", DateText(ticks / per_day - (ticks % per_day < 0 ? 1 : 0)),
                  legacy ? 'T' : ' ', seconds / 3600, seconds / 60 % 60);
  if (legacy && seconds % 60 == 0 && nanos == 0) return text;
  // LocalDateTime drops zeros in threes; the SQL cast keeps the column's precision.
  std::string fraction = fmt::format("{:09}", nanos);
  const std::string_view zeros = legacy ? "000" : "0";
  const size_t shortest = legacy ? 0 : precision;
  while (fraction.size() > shortest && fraction.ends_with(zeros)) {
    fraction.resize(fraction.size() - zeros.size());
  }
  return fmt::format("{}:{:02}{}{}", text, seconds % 60, fraction.empty() ? "" : ".", fraction);
}

}  // namespace

bool HasPartitionText(const DataType& type, bool legacy) {
  // The SQL cast prints this type in the JVM's own zone.
  if (type.root == TypeRoot::kTimestampLtz) return legacy;
  return !IsNested(type) && !IsBytes(type) && type.root != TypeRoot::kFloat &&
         type.root != TypeRoot::kDouble && type.root != TypeRoot::kTime &&
         type.root != TypeRoot::kVariant;
}

std::string PartitionText(const Datum& value, const DataType& type, bool legacy) {
  if (IsNull(value)) return {};
  if (const auto* text = std::get_if<std::string>(&value)) return IsBlank(*text) ? "" : *text;
  if (IsTimestamp(type)) return TimestampText(std::get<int64_t>(value), type.precision, legacy);
  if (type.root == TypeRoot::kDate && !legacy) return DateText(std::get<int32_t>(value));
  if (type.root == TypeRoot::kDecimal) return DecimalText(std::get<Int128>(value), type.scale);
  if (type.root == TypeRoot::kBoolean) return fmt::to_string(std::get<bool>(value));
  if (type.root == TypeRoot::kBigInt) return fmt::to_string(std::get<int64_t>(value));
  return fmt::to_string(std::get<int32_t>(value));
}

}  // namespace lakepact::paimon
