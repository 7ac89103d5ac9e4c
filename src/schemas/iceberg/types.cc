#include "lakepact/iceberg/types.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

constexpr int kMaxPrecision = 38;
constexpr std::string_view kDefaultCrs = "OGC:CRS84";
// The first is the default.
constexpr std::array<std::string_view, 5> kAlgorithms = {"spherical", "vincenty", "thomas",
                                                         "andoyer", "karney"};
constexpr std::array<std::string_view, 23> kNames = {
    "unknown", "boolean", "int",       "long",        "float",        "double",
    "date",    "time",    "timestamp", "timestamptz", "timestamp_ns", "timestamptz_ns",
    "string",  "uuid",    "binary",    "variant",     "geometry",     "geography",
    "fixed",   "decimal", "struct",    "list",        "map"};

std::optional<int> ParseUpTo(std::string_view text, int max) {
  const std::optional<int64_t> number = ParseInt64(Trim(text));
  if (!number || *number < 0 || *number > max) return std::nullopt;
  return static_cast<int>(*number);
}

std::string UnlessDefault(std::string_view text, std::string_view fallback) {
  return std::string(EqualsIgnoreAsciiCase(Trim(text), fallback) ? "" : Trim(text));
}

std::optional<Type> WithArguments(TypeId id, const std::vector<std::string_view>& arguments) {
  if (id == TypeId::kFixed && arguments.size() == 1) {
    return ParseUpTo(arguments[0], std::numeric_limits<int>::max()).transform(Type::Fixed);
  }
  if (id == TypeId::kDecimal && arguments.size() == 2) {
    const auto precision = ParseUpTo(arguments[0], kMaxPrecision);
    const auto scale = ParseUpTo(arguments[1], std::numeric_limits<int>::max());
    if (precision > 0 && scale) return Type::Decimal(*precision, *scale);
  }
  if ((id == TypeId::kGeometry && arguments.size() == 1) ||
      (id == TypeId::kGeography && arguments.size() <= 2)) {
    if (Trim(arguments[0]).empty()) return std::nullopt;
    Type type{.id = id, .crs = UnlessDefault(arguments[0], kDefaultCrs)};
    if (arguments.size() == 2) {
      const std::string algorithm = AsciiLower(Trim(arguments[1]));
      if (!std::ranges::contains(kAlgorithms, algorithm)) return std::nullopt;
      type.edge_algorithm = UnlessDefault(algorithm, kAlgorithms.front());
    }
    return type;
  }
  return std::nullopt;
}

std::string NestedArguments(const Type& type) {
  std::string text;
  for (const Field& field : type.fields) {
    if (!text.empty()) text += ", ";
    if (type.id == TypeId::kStruct) text += field.name + ": ";
    text += ToString(field.type);
  }
  return text;
}

}  // namespace

Type Type::Decimal(int precision, int scale) {
  return {.id = TypeId::kDecimal, .precision = precision, .scale = scale};
}

Type Type::Fixed(int length) { return {.id = TypeId::kFixed, .length = length}; }

Type Type::Struct(std::vector<Field> fields) {
  return {.id = TypeId::kStruct, .fields = std::move(fields)};
}

Type Type::List(int element_id, Type element, bool element_required) {
  Type type{.id = TypeId::kList};
  type.fields.push_back({element_id, "element", std::move(element), element_required});
  return type;
}

Type Type::Map(int key_id, Type key, int value_id, Type value, bool value_required) {
  Type type{.id = TypeId::kMap};
  type.fields.push_back({key_id, "key", std::move(key), true});
  type.fields.push_back({value_id, "value", std::move(value), value_required});
  return type;
}

bool Type::operator==(const Type& other) const {
  return id == other.id && precision == other.precision && scale == other.scale &&
         length == other.length && EqualsIgnoreAsciiCase(crs, other.crs) &&
         edge_algorithm == other.edge_algorithm && fields == other.fields;
}

std::string ToString(const Type& type) {
  const std::string_view name = kNames[static_cast<size_t>(type.id)];
  if (type.is_nested()) return fmt::format("{}<{}>", name, NestedArguments(type));
  if (type.id == TypeId::kFixed) return fmt::format("fixed[{}]", type.length);
  if (type.id == TypeId::kDecimal)
    return fmt::format("decimal({}, {})", type.precision, type.scale);
  if (!type.edge_algorithm.empty()) {
    return fmt::format("{}({}, {})", name, type.crs.empty() ? kDefaultCrs : type.crs,
                       type.edge_algorithm);
  }
  return type.crs.empty() ? std::string(name) : fmt::format("{}({})", name, type.crs);
}

std::optional<Type> ParsePrimitiveType(std::string_view text) {
  const size_t open = text.find_first_of("([");
  const std::string name = AsciiLower(Trim(text.substr(0, open)));
  const auto id = static_cast<TypeId>(std::ranges::find(kNames, name) - kNames.begin());
  if (open == std::string_view::npos) {
    return id < TypeId::kFixed ? std::optional(Type{.id = id}) : std::nullopt;
  }
  const std::string_view brackets = id == TypeId::kFixed ? "[]" : "()";
  if (text[open] != brackets[0] || text.back() != brackets[1]) return std::nullopt;
  const std::string_view inside = text.substr(open + 1, text.size() - open - 2);
  // A geometry's one argument may hold commas.
  return WithArguments(id, id == TypeId::kGeometry ? std::vector{inside} : Split(inside, ','));
}

bool IsPromotionAllowed(const Type& from, const Type& to) {
  if (from.id == TypeId::kDecimal && to.id == TypeId::kDecimal) {
    return from.scale == to.scale && from.precision <= to.precision;
  }
  return from == to || (from.id == TypeId::kInt && to.id == TypeId::kLong) ||
         (from.id == TypeId::kFloat && to.id == TypeId::kDouble);
}

}  // namespace lakepact::iceberg
