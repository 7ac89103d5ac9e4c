#include "lake/iceberg/expression/literal.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/calendar.h"
#include "support/base/number.h"

namespace lakepact::iceberg {
namespace {

using Placed = std::optional<PlacedLiteral>;
using Place = PlacedLiteral::Place;
using Scaled = std::optional<Number::Scaled>;

constexpr int64_t kNanosPerMicro = 1000;

template <typename T>
Placed PlaceInteger(const Scaled& number, Int128 min = std::numeric_limits<T>::min(),
                    Int128 max = std::numeric_limits<T>::max()) {
  if (!number) return std::nullopt;
  if (number->floor < min) return PlacedLiteral{.place = Place::kBelowAll};
  return PlacedLiteral{static_cast<T>(std::min(number->floor, max)),
                       number->exact && number->floor <= max ? Place::kAt : Place::kJustAbove};
}

Scaled ScaleNumber(std::string_view text, int scale) {
  return Number::Parse(text).transform([&](const Number& number) { return number.Scale(scale); });
}

template <typename T>
Placed PlaceFloating(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || std::isnan(value)) return std::nullopt;
  return PlacedLiteral{value};
}

/// Removes the seventh to ninth digits of a second's fraction, and returns their value.
int64_t TakeNanos(std::string& text) {
  constexpr size_t kMicroDigits = 6;
  const size_t point = text.find('.');
  if (point == std::string::npos) return 0;
  const size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
  const size_t first = point + 1 + kMicroDigits;
  int64_t nanos = 0;
  size_t count = 0;
  for (int unit = 100; unit > 0 && first + count < end; unit /= 10) {
    nanos += static_cast<int64_t>(text[first + count++] - '0') * unit;
  }
  if (count > 0 && first + count == end) text.erase(first, count);
  return nanos;
}

/// A date or a time, in units of `nanos_per_tick`. A number already is in those units.
Scaled Ticks(const Literal& literal, TypeId type, int64_t nanos_per_tick) {
  if (literal.kind == Literal::Kind::kNumber) return ScaleNumber(literal.text, 0);
  std::string text = literal.text;
  const int64_t extra_nanos = TakeNanos(text);
  const std::optional<DateTime> moment = ParseIsoDateTime(text);
  const bool zoned = type == TypeId::kTimestampTz || type == TypeId::kTimestampTzNs;
  if (!moment || moment->day.has_value() == (type == TypeId::kTime) || (moment->offset && !zoned)) {
    return std::nullopt;
  }
  const Int128 micros = moment->day.value_or(0) * kMicrosPerDay + moment->time.value_or(0) -
                        moment->offset.value_or(0) * kMicrosPerSecond;
  const Int128 nanos = micros * kNanosPerMicro + extra_nanos;
  const Int128 remainder = nanos % nanos_per_tick;
  return Number::Scaled{nanos / nanos_per_tick - (remainder < 0 ? 1 : 0), remainder == 0};
}

Placed PlaceBytes(const Literal& literal, const Type& type) {
  constexpr size_t kUuidDigits = 32;
  if (literal.kind != Literal::Kind::kString) return std::nullopt;
  if (type.id == TypeId::kString) return PlacedLiteral{literal.text};
  std::string digits = literal.text;
  if (type.id == TypeId::kUuid) std::erase(digits, '-');
  if (digits.size() % 2 != 0 || (type.id == TypeId::kUuid && digits.size() != kUuidDigits)) {
    return std::nullopt;
  }
  std::string bytes;
  for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
    uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return PlacedLiteral{std::move(bytes)};
}

Placed TryPlace(const Literal& literal, const Type& type) {
  switch (type.id) {
    case TypeId::kBoolean:
      if (literal.text != "true" && literal.text != "false") return std::nullopt;
      return PlacedLiteral{literal.text == "true"};
    case TypeId::kInt:
      return PlaceInteger<int32_t>(ScaleNumber(literal.text, 0));
    case TypeId::kLong:
      return PlaceInteger<int64_t>(ScaleNumber(literal.text, 0));
    case TypeId::kDecimal: {
      const Int128 max = PowerOfTen(type.precision) - 1;
      return PlaceInteger<Int128>(ScaleNumber(literal.text, type.scale), -max, max);
    }
    case TypeId::kFloat:
      return PlaceFloating<float>(literal.text);
    case TypeId::kDouble:
      return PlaceFloating<double>(literal.text);
    case TypeId::kDate:
      return PlaceInteger<int32_t>(Ticks(literal, type.id, kMicrosPerDay * kNanosPerMicro));
    case TypeId::kTime:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return PlaceInteger<int64_t>(Ticks(literal, type.id, kNanosPerMicro));
    case TypeId::kTimestampNs:
    case TypeId::kTimestampTzNs:
      return PlaceInteger<int64_t>(Ticks(literal, type.id, 1));
    case TypeId::kString:
    case TypeId::kUuid:
    case TypeId::kBinary:
    case TypeId::kFixed:
      return PlaceBytes(literal, type);
    default:
      return std::nullopt;
  }
}

std::string Hint(TypeId type) {
  switch (type) {
    case TypeId::kBoolean:
      return "write true or false";
    case TypeId::kInt:
    case TypeId::kLong:
    case TypeId::kDecimal:
      return "write a number";
    case TypeId::kFloat:
    case TypeId::kDouble:
      return "write a number in the type's range, 'inf' or '-inf', or use IS NAN";
    case TypeId::kDate:
      return "write it like '2024-01-31'";
    case TypeId::kTime:
      return "write it like '08:30:00'";
    case TypeId::kTimestamp:
    case TypeId::kTimestampNs:
      return "write it like '2024-01-31T08:30:00', with no offset";
    case TypeId::kTimestampTz:
    case TypeId::kTimestampTzNs:
      return "write it like '2024-01-31T08:30:00+01:00'";
    case TypeId::kString:
      return "put it in single quotes";
    case TypeId::kUuid:
    case TypeId::kBinary:
    case TypeId::kFixed:
      return "write its bytes in hexadecimal, in single quotes";
    default:
      return "such a column takes only IS NULL and IS NOT NULL";
  }
}

}  // namespace

PlacedLiteral PlaceLiteral(const Literal& literal, const Field& field) {
  if (Placed placed = TryPlace(literal, field.type)) return *std::move(placed);
  throw Error(codes::kInvalidArgument,
              fmt::format("the filter compares {:?}, of type {}, with {:?}", field.name,
                          ToString(field.type), literal.text),
              Hint(field.type.id));
}

}  // namespace lakepact::iceberg
