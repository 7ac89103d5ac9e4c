#include "check/cast/scalar.h"

#include <arrow/array/util.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>

#include "check/cast/bytes.h"
#include "check/cast/floats.h"
#include "contract/physical_type.h"
#include "contract/rounding.h"
#include "contract/storage_type.h"
#include "formats/input/text_options.h"
#include "support/base/number.h"
#include "support/base/text.h"
#include "support/columnar/infinity.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/timestamp_text.h"
#include "support/columnar/to_text.h"

namespace lakepact::cast {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;
using contract::Rounding;
using contract::TypeKind;

// `parse` turns a text that is not blank into an optional T. It may also take the text as it was
// before trimming.
template <typename T, typename Parse>
ScalarResult ParseAs(const arrow::Array& text, const columnar::TypePtr& type, Parse parse) {
  const std::shared_ptr<arrow::Buffer> data =
      columnar::Unwrap(arrow::AllocateBuffer(text.length() * sizeof(T)));
  T* const out = data->mutable_data_as<T>();
  std::fill_n(out, text.length(), T{});
  const columnar::ValueBytes values(text);
  ScalarResult result;
  const Rows nulls = columnar::SelectRows(text, [&](int32_t row) {
    std::string_view value = values[row];
    if (!value.empty() && (value.front() <= ' ' || value.back() <= ' ')) value = Trim(value);
    if (value.empty()) return true;
    std::optional<T> parsed;
    if constexpr (std::invocable<Parse, std::string_view>) {
      parsed = parse(value);
    } else {
      parsed = parse(value, values[row]);
    }
    if (parsed) {
      out[row] = *parsed;
    } else {
      result.failed.push_back(row);
    }
    return !parsed;
  });
  result.values = arrow::MakeArray(
      arrow::ArrayData::Make(type, text.length(), {columnar::Validity(text, nulls), data}));
  return result;
}

template <typename T>
std::optional<T> FromChars(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// `7.0` and `1e3` are whole numbers too.
template <typename T>
ScalarResult ParseIntegers(const arrow::Array& text, const columnar::TypePtr& type,
                           Rounding rounding) {
  return ParseAs<T>(text, type, [rounding](std::string_view value) -> std::optional<T> {
    if (const auto plain = FromChars<T>(value)) return plain;
    const std::optional<Int128> wide = contract::ParseRounded(value, 0, rounding);
    if (!wide || *wide != static_cast<T>(*wide)) return std::nullopt;
    return static_cast<T>(*wide);
  });
}

template <typename T>
std::optional<T> ParseFloat(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return FromChars<T>(text);
}

template <typename T>
ScalarResult ParseFloats(const arrow::Array& text, const columnar::TypePtr& type, bool exactly) {
  if (!exactly) return ParseAs<T>(text, type, ParseFloat<T>);
  return ParseAs<T>(text, type, [](std::string_view value) {
    const std::optional<T> nearest = ParseFloat<T>(value);
    return nearest && KeepsValue(value, *nearest) ? nearest : std::nullopt;
  });
}

ScalarResult ParseDecimals(const arrow::Array& text, const columnar::TypePtr& type,
                           Rounding rounding) {
  const auto& decimal = static_cast<const arrow::DecimalType&>(*type);
  const Int128 limit = PowerOfTen(decimal.precision());
  return ParseAs<Int128>(text, type, [&](std::string_view value) {
    const std::optional<Int128> unscaled =
        rounding == Rounding::kNone ? ParseDecimal(value, decimal.scale())
                                    : contract::ParseRounded(value, decimal.scale(), rounding);
    return unscaled && *unscaled < limit && *unscaled > -limit ? unscaled : std::nullopt;
  });
}

bool TakesOnlyExactFloats(const contract::Type& type) {
  return type.is_exact && type.rounding == Rounding::kNone;
}

std::optional<int8_t> ParseBoolean(std::string_view text) {
  static constexpr std::array<std::string_view, 10> kWords = {"false", "true", "0",   "1", "f",
                                                              "t",     "no",   "yes", "n", "y"};
  for (size_t i = 0; i < kWords.size(); ++i) {
    if (EqualsIgnoreAsciiCase(text, kWords[i])) return static_cast<int8_t>(i % 2);
  }
  return std::nullopt;
}

// The checks and the writer work on a dictionary's entries, so it is kept if they are all sound.
bool IsSoundTextDictionary(const arrow::Array& array) {
  if (!array.type()->Equals(arrow::dictionary(arrow::int32(), arrow::utf8()))) return false;
  const ArrayPtr& entries = static_cast<const arrow::DictionaryArray&>(array).dictionary();
  return entries->null_count() == 0 && columnar::InvalidUtf8Rows(*entries).empty();
}

}  // namespace

ScalarCaster::ScalarCaster(const contract::Field& field, columnar::TypePtr stored_type,
                           Diagnostics& findings)
    : type_(field.type), stored_type_(std::move(stored_type)), temporal_(field, findings) {}

ScalarResult ScalarCaster::Cast(const ArrayPtr& raw) const {
  if (type_.kind == TypeKind::kString && IsSoundTextDictionary(*raw)) return {.values = raw};
  const ArrayPtr plain = columnar::Plain(raw);
  if (ArrayPtr values = CastDirectly(plain)) return RejectOutOfRange({.values = std::move(values)});
  // Every other pair of types goes through text, which is exact.
  const bool is_typed_temporal =
      arrow::is_temporal(plain->type_id()) || raw->type()->Equals(columnar::TimestampText());
  return RejectOutOfRange(Parse(columnar::ToText(plain), /*use_pattern=*/!is_typed_temporal));
}

ArrayPtr ScalarCaster::CastLiteral(std::string_view text) const {
  for (const bool use_pattern : {true, false}) {
    ArrayPtr value = Parse(columnar::TextArray({text}), use_pattern).values;
    if (value->null_count() == 0) return value;
  }
  return nullptr;
}

// Null unless Arrow's own cast means what ours does and takes every value.
ArrayPtr ScalarCaster::CastDirectly(const ArrayPtr& raw) const {
  if (columnar::HasInfinity(*raw)) return nullptr;
  const arrow::Type::type from = raw->type_id();
  const arrow::Type::type to = stored_type_->id();
  bool direct = from == to && to != arrow::Type::STRING;
  if (from == arrow::Type::TIMESTAMP && direct) {
    const bool is_instant =
        !static_cast<const arrow::TimestampType&>(*raw->type()).timezone().empty();
    const bool rounds_microseconds =
        type_.rounding != Rounding::kNone && type_.precision < contract::kDefaultTimePrecision;
    direct = (is_instant == type_.has_timezone || temporal_.is_utc()) && !rounds_microseconds;
  }
  if (arrow::is_integer(from)) direct = arrow::is_numeric(to) || arrow::is_decimal(to);
  if (from == arrow::Type::FLOAT && to == arrow::Type::DOUBLE) return WidenFloats(*raw);
  return direct ? columnar::TryCast(raw, stored_type_) : nullptr;
}

ScalarResult ScalarCaster::Parse(const ArrayPtr& text, bool use_pattern) const {
  if (IsTemporal(type_)) return ParseTemporal(*text, use_pattern);
  switch (stored_type_->id()) {
    case arrow::Type::BOOL: {
      ScalarResult result = ParseAs<int8_t>(*text, arrow::int8(), ParseBoolean);
      result.values = columnar::TryCast(result.values, stored_type_);
      return result;
    }
    case arrow::Type::INT32:
      return ParseIntegers<int32_t>(*text, stored_type_, type_.rounding);
    case arrow::Type::INT64:
      return ParseIntegers<int64_t>(*text, stored_type_, type_.rounding);
    case arrow::Type::FLOAT:
      return ParseFloats<float>(*text, stored_type_, TakesOnlyExactFloats(type_));
    case arrow::Type::DOUBLE:
      return ParseFloats<double>(*text, stored_type_, TakesOnlyExactFloats(type_));
    case arrow::Type::DECIMAL128:
      return ParseDecimals(*text, stored_type_, type_.rounding);
    case arrow::Type::BINARY:
      return ReadBytes(text);
    default: {
      Rows failed = columnar::InvalidUtf8Rows(*text);
      return {.values = columnar::WithNulls(text, failed), .failed = std::move(failed)};
    }
  }
}

ScalarResult ScalarCaster::ParseTemporal(const arrow::Array& text, bool use_pattern) const {
  const auto read = [&](std::string_view value, std::string_view whole) {
    const bool is_marked = whole.size() != value.size() && whole.starts_with(source::kIsoDateMark);
    return temporal_.Parse(value, use_pattern && !is_marked);
  };
  if (type_.kind == TypeKind::kDate) return ParseAs<int32_t>(text, stored_type_, read);
  if (type_.kind == TypeKind::kTimestamp) return ParseAs<int64_t>(text, stored_type_, read);
  ScalarResult result = ParseAs<int64_t>(text, arrow::time64(arrow::TimeUnit::MICRO), read);
  result.values = columnar::ToText(result.values);
  return result;
}

// An integer may be declared narrower than the type that stores it.
ScalarResult ScalarCaster::RejectOutOfRange(ScalarResult result) const {
  if (type_.kind != TypeKind::kInteger || (!type_.is_unsigned && type_.bits >= 32)) return result;
  const int value_bits = type_.bits - (type_.is_unsigned ? 0 : 1);
  const Int128 highest = value_bits > 64 ? kMaxDecimal : (Int128{1} << value_bits) - 1;
  const Rows outside =
      columnar::SelectOutside(*result.values, type_.is_unsigned ? 0 : -highest - 1, highest);
  return {.values = columnar::WithNulls(result.values, outside),
          .failed = columnar::Union(result.failed, outside)};
}

}  // namespace lakepact::cast
