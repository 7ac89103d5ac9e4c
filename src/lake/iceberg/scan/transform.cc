#include "lakepact/iceberg/transform.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <limits>

#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/bounds.h"
#include "support/base/calendar.h"
#include "support/base/murmur3.h"

namespace lakepact::iceberg {
namespace {

using Kind = Transform::Kind;

bool IsTimestamp(TypeId type) {
  return type >= TypeId::kTimestamp && type <= TypeId::kTimestampTzNs;
}

template <typename T>
const T& As(const Datum& value, const Type& type) {
  if (const T* held = std::get_if<T>(&value)) return *held;
  throw Error(codes::kInvalidArgument, fmt::format("a value is not a {}", ToString(type)));
}

/// The value of a 64-bit type, with nanoseconds floored to microseconds.
int64_t Micros(const Type& type, const Datum& value) {
  const bool nanos = type.id == TypeId::kTimestampNs || type.id == TypeId::kTimestampTzNs;
  return FloorDivide(As<int64_t>(value, type), nanos ? 1000 : 1);
}

int32_t ApplyTime(Kind kind, const Type& type, const Datum& value) {
  using Limits = std::numeric_limits<int32_t>;
  constexpr int64_t kMonths = 12;
  if (kind == Kind::kHour) {
    const int64_t hour = FloorDivide(Micros(type, value), 3600 * kMicrosPerSecond);
    return static_cast<int32_t>(std::clamp<int64_t>(hour, Limits::min(), Limits::max()));
  }
  const int64_t day = type.id == TypeId::kDate ? As<int32_t>(value, type)
                                               : FloorDivide(Micros(type, value), kMicrosPerDay);
  if (kind == Kind::kDay) return static_cast<int32_t>(day);
  const CivilDate date = ToCivilDate(day);
  const int64_t years = date.year - 1970;
  return static_cast<int32_t>(kind == Kind::kYear ? years : years * kMonths + date.month - 1);
}

/// Wraps around at the type's lowest values, as Java does.
template <typename T>
T TruncateNumber(T value, int width) {
  const T remainder = value % width;
  T result = 0;
  __builtin_sub_overflow(value, remainder < 0 ? remainder + width : remainder, &result);
  return result;
}

std::string FirstCodePoints(const std::string& text, int count) {
  const auto end = std::ranges::find_if(
      text, [&count](char byte) { return (byte & 0xC0) != 0x80 && count-- == 0; });
  return {text.begin(), end};
}

Datum Truncate(int width, const Type& type, const Datum& value) {
  switch (type.id) {
    case TypeId::kInt:
      return TruncateNumber(As<int32_t>(value, type), width);
    case TypeId::kLong:
      return TruncateNumber(As<int64_t>(value, type), width);
    case TypeId::kDecimal:
      return TruncateNumber(As<Int128>(value, type), width);
    case TypeId::kString:
      return FirstCodePoints(As<std::string>(value, type), width);
    default:
      return As<std::string>(value, type).substr(0, static_cast<size_t>(width));
  }
}

}  // namespace

bool CanTransform(const Transform& transform, const Type& source) {
  const TypeId type = source.id;
  const bool dated = type == TypeId::kDate || IsTimestamp(type);
  const bool truncatable = type == TypeId::kInt || type == TypeId::kLong ||
                           type == TypeId::kDecimal || type == TypeId::kString ||
                           type == TypeId::kBinary;
  switch (transform.kind) {
    case Kind::kIdentity:
      return !source.is_nested() && (type < TypeId::kVariant || type > TypeId::kGeography);
    case Kind::kVoid:
      return true;
    case Kind::kHour:
      return IsTimestamp(type);
    case Kind::kTruncate:
      return transform.parameter > 0 && truncatable;
    case Kind::kBucket:
      return transform.parameter > 0 && (truncatable || dated || type == TypeId::kTime ||
                                         type == TypeId::kUuid || type == TypeId::kFixed);
    case Kind::kUnknown:
      return false;
    default:
      return dated;
  }
}

int32_t BucketHash(const Type& type, const Datum& value) {
  Datum hashed = value;
  if (const auto* narrow = std::get_if<int32_t>(&value)) hashed = int64_t{*narrow};
  if (std::holds_alternative<int64_t>(value)) hashed = Micros(type, value);
  return std::bit_cast<int32_t>(Murmur3(SerializeBound(hashed), 0));
}

Datum ApplyTransform(const Transform& transform, const Type& source, const Datum& value) {
  if (!CanTransform(transform, source)) {
    throw Error(codes::kInvalidArgument, fmt::format("the transform {} does not take a {}",
                                                     transform.ToString(), ToString(source)));
  }
  if (IsNull(value) || transform.kind == Kind::kVoid) return {};
  switch (transform.kind) {
    case Kind::kIdentity:
      return value;
    case Kind::kBucket:
      return (BucketHash(source, value) & std::numeric_limits<int32_t>::max()) %
             transform.parameter;
    case Kind::kTruncate:
      return Truncate(transform.parameter, source, value);
    default:
      return ApplyTime(transform.kind, source, value);
  }
}

}  // namespace lakepact::iceberg
