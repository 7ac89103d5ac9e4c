#include "contract/export/resolver.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <unordered_set>

#include "support/base/text.h"

namespace lakepact::schema_export {
namespace {

using contract::Type;
using enum contract::TypeKind;

struct Problem {
  std::string predicate;
  std::string hint;
};

std::optional<Problem> IntegerProblem(const Type& type) {
  if (SignedBits(type) <= 64) return std::nullopt;
  return Problem{fmt::format("is {}{}, which no signed 64-bit integer holds",
                             type.is_unsigned ? 'u' : 'i', type.bits),
                 "use i64, or a number with a physicalType such as DECIMAL(20, 0)"};
}

std::optional<Problem> DecimalProblem(const Type& type, const Format& format) {
  const int most = format.abilities.max_decimal_precision;
  if (type.precision > most) {
    return Problem{
        fmt::format("has {} digits, and {} holds {}", type.precision, format.title, most),
        "lower the precision"};
  }
  if (type.precision >= 1 && type.scale >= 0 && type.scale <= type.precision) return std::nullopt;
  return Problem{fmt::format("is a decimal({}, {})", type.precision, type.scale),
                 "give a precision of at least 1, and a scale from 0 to the precision"};
}

std::optional<Problem> ClockProblem(const Type& type, const Format& format) {
  if (type.precision > 6) {
    return Problem{fmt::format("has {} fractional digits, and an export keeps 6", type.precision),
                   "lower the precision in its physicalType, or declare its rounding"};
  }
  if (type.kind == kTime && type.has_timezone) {
    return Problem{"is a time of day with a zone", "use a timestamp, or set timezone: false"};
  }
  if (format.abilities.local_times || type.has_timezone) return std::nullopt;
  if (type.kind == kTime) {
    return Problem{fmt::format("is a time of day, which {} lacks", format.title),
                   "use a string or a timestamp"};
  }
  return Problem{fmt::format("is a local timestamp, which the {} export lacks", format.title),
                 "set timezone: true if it is an instant"};
}

std::optional<Problem> ShapeProblem(const Type& type, const Format& format) {
  if (type.children.empty()) {
    if (type.kind == kObject) return Problem{"is an object with no shape", "add its properties"};
    if (type.kind == kArray) return Problem{"is an array with no element type", "add its items"};
    return Problem{"is a map with no key and value types", "add map.key and map.value"};
  }
  if (type.kind == kMap && !format.abilities.any_map_key && type.children[0].type.kind != kString) {
    return Problem{fmt::format("is a map whose keys are not text, which {} lacks", format.title),
                   "use string keys, or an array of objects"};
  }
  return std::nullopt;
}

std::optional<Problem> TypeProblem(const Type& type, const Format& format) {
  switch (type.kind) {
    case kInteger:
      return IntegerProblem(type);
    case kDecimal:
      return DecimalProblem(type, format);
    case kTime:
    case kTimestamp:
      return ClockProblem(type, format);
    case kObject:
    case kArray:
    case kMap:
      return ShapeProblem(type, format);
    case kVector:
      return Problem{"is a vector", "declare it as an array of numbers"};
    default:
      return std::nullopt;
  }
}

Column Place(const contract::Field& field, const Column* parent, size_t index) {
  Column column{.field = &field, .name = field.stored_name(), .nullable = field.nullable};
  if (parent != nullptr && parent->type().kind == kArray) {
    column.role = Column::Role::kElement;
    column.name = "element";
    column.path = parent->path + "[]";
    return column;
  }
  if (parent != nullptr && parent->type().kind == kMap) {
    column.role = index == 0 ? Column::Role::kKey : Column::Role::kValue;
    column.name = index == 0 ? "key" : "value";
    if (index == 0) column.nullable = false;
  }
  column.path = parent == nullptr ? column.name : parent->path + "." + column.name;
  return column;
}

std::vector<Column> ResolveFields(const std::vector<contract::Field>& fields, const Column* parent,
                                  Reporter& reporter) {
  std::vector<Column> columns;
  columns.reserve(fields.size());
  std::unordered_set<std::string_view> names;
  for (const contract::Field& field : fields) {
    Column& column = columns.emplace_back(Place(field, parent, columns.size()));
    const auto refuse = [&](Code code, const Problem& problem) {
      reporter.Refuse(About(column), code, problem.predicate, problem.hint);
      column.refused = true;
    };
    if (Trim(column.name).empty()) {
      refuse(codes::kSchemaName, {"has a blank name", "name it"});
    } else if (!names.insert(column.name).second) {
      refuse(codes::kSchemaName, {"is declared twice", "rename or remove one"});
    }
    if (const auto problem = TypeProblem(field.type, reporter.format())) {
      refuse(codes::kSchemaType, *problem);
    }
    column.children = ResolveFields(field.type.children, &column, reporter);
  }
  return columns;
}

int PositionIn(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

}  // namespace

Table Resolve(const contract::Contract& contract, const contract::Asset& asset,
              Reporter& reporter) {
  Table table{&contract, &asset, ResolveFields(asset.fields, nullptr, reporter)};
  if (table.columns.empty()) {
    reporter.Refuse(About(table), codes::kSchemaType, "has no fields", "add its properties");
  }
  for (Column& column : table.columns) {
    column.key_position = PositionIn(asset.primary_key, column.name);
    column.partition_position = PositionIn(asset.partition_by, column.name);
  }
  return table;
}

}  // namespace lakepact::schema_export
