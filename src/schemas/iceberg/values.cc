// The specification's single-value JSON form.

#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "lakepact/iceberg/types.h"
#include "schemas/iceberg/errors.h"
#include "schemas/iceberg/json.h"
#include "schemas/iceberg/temporal_text.h"
#include "support/base/calendar.h"
#include "support/base/json.h"
#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

using enum TypeId;

constexpr size_t kUuidBytes = 16;
constexpr size_t kUuidDashes[] = {8, 13, 18, 23};

bool IsTimeOrTimestamp(TypeId id) { return id >= kTime && id <= kTimestampTzNs; }

// Each reader gives null for JSON that is not a value of its type.

Datum BytesFromHex(std::string_view hex) {
  if (hex.size() % 2 != 0) return {};
  std::string bytes;
  for (; !hex.empty(); hex.remove_prefix(2)) {
    const char* end = hex.data() + 2;
    uint8_t byte = 0;
    if (std::from_chars(end - 2, end, byte, 16).ptr != end) return {};
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Datum UuidFromText(std::string text) {
  if (text.size() != 2 * kUuidBytes + std::size(kUuidDashes)) return {};
  size_t removed = 0;
  for (const size_t dash : kUuidDashes) {
    if (text[dash - removed] != '-') return {};
    text.erase(dash - removed++, 1);
  }
  return BytesFromHex(text);
}

// The digits must be written at the type's own scale.
Datum DecimalFromText(std::string_view text, int scale) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::string_view exponent = mark < text.size() ? text.substr(mark + 1) : "0";
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const size_t point = text.find('.');
  const auto fraction = static_cast<int64_t>(point < mark ? mark - point - 1 : 0);
  if (ParseInt64(exponent) != fraction - scale) return {};
  const std::optional<Int128> unscaled = ParseDecimal(text, scale);
  return unscaled ? Datum(*unscaled) : Datum();
}

template <typename T>
Datum IntegerFromJson(const Json& json) {
  const bool fits = json.is_number_unsigned()
                        ? std::in_range<T>(json.get<uint64_t>())
                        : json.is_number_integer() && std::in_range<T>(json.get<int64_t>());
  return fits ? Datum(json.get<T>()) : Datum();
}

template <typename T>
Datum FloatFromJson(const Json& json) {
  if (json.is_number()) return static_cast<T>(json.get<double>());
  if (json == "NaN") return std::numeric_limits<T>::quiet_NaN();
  if (json == "Infinity") return std::numeric_limits<T>::infinity();
  if (json == "-Infinity") return -std::numeric_limits<T>::infinity();
  return {};
}

Datum FromText(const Type& type, const std::string& text) {
  if (type.id == kDate || IsTimeOrTimestamp(type.id)) {
    const std::optional<int64_t> value = TemporalFromText(type.id, text);
    if (!value) return {};
    if (type.id != kDate) return *value;
    return std::in_range<int32_t>(*value) ? Datum(static_cast<int32_t>(*value)) : Datum();
  }
  switch (type.id) {
    case kString:
      return text;
    case kUuid:
      return UuidFromText(text);
    case kBinary:
      return BytesFromHex(text);
    case kFixed:
      return std::ssize(text) == 2 * int64_t{type.length} ? BytesFromHex(text) : Datum();
    case kDecimal:
      return DecimalFromText(text, type.scale);
    default:
      return {};
  }
}

Datum FromJson(const Type& type, const Json& json) {
  switch (type.id) {
    case kBoolean:
      return json.is_boolean() ? Datum(json.get<bool>()) : Datum();
    case kInt:
      return IntegerFromJson<int32_t>(json);
    case kLong:
      return IntegerFromJson<int64_t>(json);
    case kFloat:
      return FloatFromJson<float>(json);
    case kDouble:
      return FloatFromJson<double>(json);
    default:
      return json.is_string() ? FromText(type, json.get_ref<const std::string&>()) : Datum();
  }
}

std::string Quoted(std::string_view text) { return fmt::format("\"{}\"", text); }

std::string Hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02X}", static_cast<uint8_t>(byte));
  return hex;
}

// Gives nullopt for a value that does not fit the type. A narrower number fits a wider type.
struct Writer {
  using Text = std::optional<std::string>;

  Text operator()(std::monostate /*null*/) const { return "null"; }

  Text operator()(bool value) const {
    return type.id == kBoolean ? Text(value ? "true" : "false") : std::nullopt;
  }

  Text operator()(int32_t value) const {
    if (type.id == kDate) return Quoted(TemporalToText(kDate, value));
    return type.id == kInt ? fmt::to_string(value) : (*this)(int64_t{value});
  }

  Text operator()(int64_t value) const {
    if (type.id == kLong) return fmt::to_string(value);
    if (type.id == kTime && (value < 0 || value >= kMicrosPerDay)) return std::nullopt;
    return IsTimeOrTimestamp(type.id) ? Text(Quoted(TemporalToText(type.id, value))) : std::nullopt;
  }

  Text operator()(float value) const {
    return type.id == kFloat ? Float(value) : (*this)(double{value});
  }

  Text operator()(double value) const { return type.id == kDouble ? Float(value) : std::nullopt; }

  Text operator()(Int128 value) const {
    return type.id == kDecimal ? Text(Quoted(FormatDecimal(value, type.scale))) : std::nullopt;
  }

  Text operator()(const std::string& value) const {
    if (type.id == kString && EscapeInvalidUtf8(value) == value) return JsonText(value);
    if (type.id == kBinary || (type.id == kFixed && std::ssize(value) == type.length)) {
      return Quoted(Hex(value));
    }
    if (type.id != kUuid || value.size() != kUuidBytes) return std::nullopt;
    std::string text = AsciiLower(Hex(value));
    for (const size_t dash : kUuidDashes) text.insert(dash, 1, '-');
    return Quoted(text);
  }

  static Text Float(auto value) {
    if (std::isnan(value)) return Quoted("NaN");
    if (std::isinf(value)) return Quoted(value < 0 ? "-Infinity" : "Infinity");
    const std::string text = fmt::to_string(value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }

  const Type& type;
};

bool SameDefault(const Type& type, const std::optional<std::string>& a,
                 const std::optional<std::string>& b) {
  if (a == b) return true;
  const auto spell = [&](const std::optional<std::string>& json) {
    return ValueToJson(type, ValueFromJson(type, json.value_or("null")));
  };
  try {
    return spell(a) == spell(b);
  } catch (const Error&) {
    return false;  // Text that is not a value equals only itself.
  }
}

}  // namespace

Datum ValueFromJson(const Type& type, std::string_view json) {
  Json parsed;
  try {
    parsed = ParseJson(json);
  } catch (const Error& error) {
    Refuse("{}", error.what());
  }
  Datum value = FromJson(type, parsed);
  if (IsNull(value) && !parsed.is_null()) {
    Refuse("{} is not a value of the type {}", JsonText(parsed), ToString(type));
  }
  return value;
}

std::string ValueToJson(const Type& type, const Datum& value) {
  std::optional<std::string> json = std::visit(Writer{type}, value);
  if (!json) Refuse("the value does not fit the type {}", ToString(type));
  return *std::move(json);
}

Datum Field::InitialDefault() const {
  return initial_default ? ValueFromJson(type, *initial_default) : Datum();
}

Datum Field::WriteDefault() const {
  return write_default ? ValueFromJson(type, *write_default) : Datum();
}

bool Field::operator==(const Field& other) const {
  return id == other.id && name == other.name && required == other.required && doc == other.doc &&
         type == other.type && SameDefault(type, initial_default, other.initial_default) &&
         SameDefault(type, write_default, other.write_default);
}

}  // namespace lakepact::iceberg
