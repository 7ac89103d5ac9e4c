#include "contract/literals.h"

#include <algorithm>
#include <utility>

#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::contract {

bool IsOrdered(const Type& type) {
  return IsTemporal(type) || type.kind == TypeKind::kInteger || type.kind == TypeKind::kFloat ||
         type.kind == TypeKind::kDecimal;
}

std::optional<Number> LiteralParser::Rank(std::string_view text) const {
  if (!IsOrdered(type_)) return std::nullopt;
  text = Trim(text);
  if (!IsTemporal(type_)) return Number::Parse(text);
  for (const bool use_pattern : {true, false}) {
    if (const auto ticks = temporal_.Parse(text, use_pattern)) {
      return Number::Parse(std::to_string(*ticks));
    }
  }
  return std::nullopt;
}

LiteralParser::Identity LiteralParser::Identify(std::string_view text) const {
  if (auto rank = Rank(text)) return {.rank = std::move(rank)};
  return {.text = type_.kind == TypeKind::kBoolean ? AsciiLower(text) : std::string(text)};
}

std::optional<Limit> Strictest(const std::vector<Bound>& bounds, bool lower,
                               const LiteralParser& parser) {
  std::optional<Limit> strictest;
  for (const Bound& bound : bounds) {
    std::optional<Number> rank = parser.Rank(bound.value.text);
    if (!rank) continue;
    if (!strictest ||
        (*rank == strictest->rank ? bound.exclusive : (*rank > strictest->rank) == lower)) {
      strictest = {*std::move(rank), &bound};
    }
  }
  return strictest;
}

Field MeasureOf(const Rule& rule) {
  Field measure{.type = {.kind = TypeKind::kFloat}};
  std::vector<Bound>& lows = measure.constraints.minimums;
  std::vector<Bound>& highs = measure.constraints.maximums;
  for (const auto& [op, value, upper] : rule.thresholds) {
    using enum Operator;
    if (op == kEqual || op == kGreater || op == kGreaterOrEqual || op == kBetween)
      lows.push_back({value, op == kGreater});
    if (op == kEqual || op == kLess || op == kLessOrEqual) highs.push_back({value, op == kLess});
    if (op == kBetween) highs.push_back({upper});
  }
  if (rule.kind <= RuleKind::kRowCount) lows.push_back({{"0", rule.origin}});
  if (rule.percent) highs.push_back({{"100", rule.origin}});
  return measure;
}

std::optional<UnscaledRange> RangeOf(const Type& type) {
  if (type.kind == TypeKind::kDecimal) {
    const Int128 highest = PowerOfTen(std::clamp(type.precision, 1, 38)) - 1;
    return UnscaledRange{-highest, highest};
  }
  if (type.kind != TypeKind::kInteger) return std::nullopt;
  const int value_bits = type.bits - (type.is_unsigned ? 0 : 1);
  if (value_bits > 64) return UnscaledRange{type.is_unsigned ? 0 : -kMaxDecimal, kMaxDecimal};
  const Int128 highest = (Int128{1} << value_bits) - 1;
  return UnscaledRange{type.is_unsigned ? 0 : -highest - 1, highest};
}

}  // namespace lakepact::contract
