#include "check/cast/digit_causes.h"

#include <arrow/array/array_base.h>
#include <utility>

#include "check/cast/caster.h"
#include "support/base/number.h"

namespace lakepact::cast {

using contract::Epoch;
using contract::TypeKind;

std::vector<bool> FitOnceRounded(const columnar::ArrayPtr& values, const contract::Field& field) {
  const contract::Type& type = field.type;
  const bool has_digits = type.kind == TypeKind::kDecimal || type.kind == TypeKind::kTime ||
                          type.kind == TypeKind::kTimestamp || type.is_exact;
  const bool may_fit = has_digits && type.rounding == contract::Rounding::kNone;
  std::vector<bool> fit(values->length(), may_fit);
  if (!may_fit) return fit;
  contract::Field rounded = field;
  rounded.type.rounding = contract::Rounding::kDown;
  Diagnostics said_before;
  for (const int32_t row : Caster(rounded, said_before).Cast(values).failed) fit[row] = false;
  return fit;
}

std::optional<Epoch::Unit> LikelyEpochUnit(std::string_view text) {
  using enum Epoch::Unit;
  const std::optional<Number> count = Number::Parse(text);
  if (!count) return std::nullopt;
  for (const auto& [unit, scale] :
       {std::pair{kSeconds, 0}, {kMillis, -3}, {kMicros, -6}, {kNanos, -9}}) {
    const Int128 seconds = count->Scale(scale).floor;
    if (seconds >= PowerOfTen(8) && seconds < PowerOfTen(10)) return unit;
  }
  return std::nullopt;
}

}  // namespace lakepact::cast
