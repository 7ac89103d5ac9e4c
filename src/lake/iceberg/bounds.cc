#include "lakepact/iceberg/bounds.h"

#include <fmt/format.h>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "lake/iceberg/decimal.h"
#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {
namespace {

template <typename T>
T Load(std::string_view bytes, const Type& type) {
  if (bytes.size() != sizeof(T)) {
    throw Error(codes::kCorrupt,
                fmt::format("a bound of type {} has {} bytes", ToString(type), bytes.size()));
  }
  T value;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

/// A bound of four bytes was written before its column was promoted from an int or a date. It is
/// multiplied by `narrow_unit` to give the unit of the wider type.
int64_t LoadLong(std::string_view bytes, const Type& type, int64_t narrow_unit) {
  if (bytes.size() != sizeof(int32_t)) return Load<int64_t>(bytes, type);
  int64_t value = 0;
  if (__builtin_mul_overflow(Load<int32_t>(bytes, type), narrow_unit, &value)) {
    throw Error(codes::kCorrupt, fmt::format("a bound is out of range for {}", ToString(type)));
  }
  return value;
}

std::optional<double> AsFloating(const Datum& value) {
  if (const auto* single = std::get_if<float>(&value)) return *single;
  if (const auto* wide = std::get_if<double>(&value)) return *wide;
  return std::nullopt;
}

}  // namespace

std::string SerializeBound(const Datum& value) {
  return std::visit(
      []<typename T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          throw Error(codes::kInvalidArgument, "null cannot be a bound");
        } else if constexpr (std::is_same_v<T, std::string>) {
          return held;
        } else if constexpr (std::is_same_v<T, Int128>) {
          return ToBigEndian(held, ShortestWidth(held));
        } else {
          return {reinterpret_cast<const char*>(&held), sizeof(T)};
        }
      },
      value);
}

Datum DeserializeBound(std::string_view bytes, const Type& type) {
  constexpr int64_t kMicrosPerDay = 86'400'000'000;
  switch (type.id) {
    case TypeId::kBoolean:
      return Load<uint8_t>(bytes, type) != 0;
    case TypeId::kInt:
    case TypeId::kDate:
      return Load<int32_t>(bytes, type);
    case TypeId::kLong:
      return LoadLong(bytes, type, 1);
    case TypeId::kTimestamp:
      return LoadLong(bytes, type, kMicrosPerDay);
    case TypeId::kTimestampNs:
      return LoadLong(bytes, type, kMicrosPerDay * 1000);
    case TypeId::kTime:
    case TypeId::kTimestampTz:
    case TypeId::kTimestampTzNs:
      return Load<int64_t>(bytes, type);
    case TypeId::kFloat:
      return Load<float>(bytes, type);
    case TypeId::kDouble:
      return bytes.size() == sizeof(float) ? Load<float>(bytes, type) : Load<double>(bytes, type);
    case TypeId::kDecimal:
      return FromBigEndian(bytes);
    default:
      return std::string(bytes);
  }
}

bool BoundLess(const Datum& a, const Datum& b) {
  const std::optional<double> x = AsFloating(a);
  const std::optional<double> y = AsFloating(b);
  if (!x || !y) return a < b;
  if (std::isnan(*x) || std::isnan(*y)) return !std::isnan(*x);
  return *x == *y ? std::signbit(*x) && !std::signbit(*y) : *x < *y;
}

bool IsNan(const Datum& value) { return std::isnan(AsFloating(value).value_or(0)); }

}  // namespace lakepact::iceberg
