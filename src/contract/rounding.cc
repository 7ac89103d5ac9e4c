#include "contract/rounding.h"

#include <algorithm>

#include "contract/physical_type.h"

namespace lakepact::contract {

void SetRounding(Rounding rounding, Type& type) {
  type.rounding = rounding;
  if (rounding == Rounding::kNone) return;
  if (type.kind == TypeKind::kTime || type.kind == TypeKind::kTimestamp) {
    type.precision = std::min(type.precision, kDefaultTimePrecision);
  }
}

void ReadRounding(const Node& node, Type& type, Reader& reader) {
  using enum TypeKind;
  const size_t way = reader.Choice(node, kRoundingNames, "a way of rounding").value_or(0);
  SetRounding(static_cast<Rounding>(way), type);
  if (type.rounding == Rounding::kNone) return;
  if (type.kind == kBoolean || type.kind == kString || type.kind == kBinary || type.kind == kDate) {
    reader.Fail(node, codes::kNotApplicable, "only numbers, times and timestamps are rounded",
                "change the field's type, or remove its rounding");
  }
}

bool RoundsUp(const Number::Scaled& value, Rounding rounding, bool as_negative) {
  if (value.exact) return false;
  if (rounding == Rounding::kDown) return as_negative;
  if (std::is_neq(value.rest)) return std::is_gt(value.rest);
  return rounding == Rounding::kHalfUp ? !as_negative : value.floor % 2 != 0;
}

std::optional<Int128> ParseRounded(std::string_view text, int scale, Rounding rounding) {
  const std::optional<Int128> exact = ParseDecimal(text, scale);
  if (exact || rounding == Rounding::kNone) return exact;
  const std::optional<Number> number = Number::Parse(text);
  if (!number) return std::nullopt;
  const Number::Scaled scaled = number->Scale(scale);
  if (scaled.floor > kMaxDecimal || scaled.floor < -kMaxDecimal) return std::nullopt;
  return scaled.floor + (RoundsUp(scaled, rounding, number->sign() < 0) ? 1 : 0);
}

}  // namespace lakepact::contract
