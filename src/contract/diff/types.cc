#include <fmt/format.h>
#include <utility>

#include "contract/diff/parts.h"
#include "contract/epoch.h"
#include "contract/rounding.h"
#include "contract/storage_type.h"

namespace lakepact::contract::diff {
namespace {

using enum TypeKind;

// Differs for any two types that take different values, children aside.
std::string Name(const Type& type) {
  if (type.kind == kFloat) return fmt::format("{}-bit float", type.bits);
  if (type.kind == kString) return "string";
  if (type.kind == kTimestamp && type.has_timezone) return "timestamp with time zone";
  if (type.kind == kVector)
    return fmt::format("vector({}, {})", type.element_type, type.dimensions);
  return Describe(type) + (IsShapeless(type) ? " of any shape" : "");
}

DataType Stored(Type type) {
  // Without its children an object would be stored as text.
  if (!type.children.empty()) type.children.assign(1, {});
  return ToStoredField({.type = std::move(type)}).type;
}

bool IsSame(const DataType& a, const DataType& b) {
  return a.root == b.root && a.precision == b.precision && a.scale == b.scale;
}

// Iceberg's rule, which is stricter than Paimon's.
bool Promotes(const DataType& from, const DataType& to) {
  if (from.root == TypeRoot::kDecimal && to.root == TypeRoot::kDecimal) {
    return from.scale == to.scale && from.precision <= to.precision;
  }
  return IsSame(from, to) || (from.root == TypeRoot::kInt && to.root == TypeRoot::kBigInt) ||
         (from.root == TypeRoot::kFloat && to.root == TypeRoot::kDouble);
}

// Whether a column of type `wide` takes every value of type `narrow` as it is written.
bool Takes(const Type& wide, const Type& narrow) {
  const std::optional<UnscaledRange> outer = RangeOf(wide);
  const std::optional<UnscaledRange> inner = RangeOf(narrow);
  if (outer && inner) {
    if (wide.scale < narrow.scale) return false;
    const Int128 unit = PowerOfTen(wide.scale - narrow.scale);
    return outer->lowest / unit <= inner->lowest && outer->highest / unit >= inner->highest;
  }
  if (wide.kind == kFloat && narrow.kind == kFloat) return wide.bits >= narrow.bits;
  if (wide.kind == kFloat)
    return inner && narrow.scale == 0 && inner->highest <= Int128{1} << (wide.bits == 32 ? 24 : 53);
  if (wide.kind == kString) return IsOrdered(narrow) || narrow.kind == kBoolean;
  if (IsShapeless(wide)) return wide.kind == narrow.kind;
  return wide.kind == kTimestamp && narrow.kind == kDate;
}

std::string EpochName(const Type& type) {
  return type.epoch ? std::string(kEpochFormats[std::to_underlying(type.epoch->unit)]) : "";
}

// With the digits that a time is rounded to, since those decide its value.
std::string RoundingName(const Type& type) {
  if (type.rounding == Rounding::kNone) return "";
  const std::string_view name = kRoundingNames[std::to_underlying(type.rounding)];
  return IsTemporal(type) ? fmt::format("{} to {} digits", name, type.precision)
                          : std::string(name);
}

// Without either setting, the values that it let through are quarantined.
void CompareReading(std::string_view what, const std::string& before, const std::string& after,
                    const Recorder& record) {
  record.Value("format-changed", what, before, after, before.empty() ? kHarmless : kTighter);
}

}  // namespace

bool SameShape(Pair<Type> types) {
  return types.before.kind == types.after.kind && !IsShapeless(types.before) &&
         !IsShapeless(types.after);
}

void CompareTypes(Pair<Field> fields, bool pinned, const Recorder& record) {
  const auto [before, after] = fields.Of(&Field::type);
  const auto zone = [](const Type& type) {
    return type.default_timezone.empty() ? "UTC" : type.default_timezone;
  };
  if (before.kind == after.kind) {
    record.Value("format-changed", "defaultTimezone", zone(before), zone(after), kTighter);
    CompareReading("count since 1970", EpochName(before), EpochName(after), record);
  }
  CompareReading("rounding", RoundingName(before), RoundingName(after), record);
  if (Name(before) == Name(after)) {
    if (!record.session.same_standard) return;
    return record.Value("metadata-changed", "physicalType", fields.before.physical_type,
                        fields.after.physical_type);
  }
  if (before.kind == kVector && after.kind == kVector) {
    // The element is compared as a child.
    return record.Value("type-changed", "dimensions", std::to_string(before.dimensions),
                        std::to_string(after.dimensions), kDifferent);
  }
  const DataType from = Stored(before);
  const DataType to = Stored(after);
  TableEffect table =
      Promotes(from, to) && !pinned ? TableEffect::kCanFollow : TableEffect::kCannotFollow;
  const bool stays = table == TableEffect::kCannotFollow || from.root == TypeRoot::kFloat;
  if (IsSame(from, to) || (stays && KeepsColumn(fields.after, from))) {
    table = TableEffect::kNone;
  }
  record.Value(
      "type-changed", "type", Name(before), Name(after),
      {.readers = !Takes(before, after) || !Promotes(to, from), .writers = !Takes(after, before)},
      table);
}

}  // namespace lakepact::contract::diff
