#include "check/rules/thresholds.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <compare>

#include "support/base/calendar.h"
#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::rules {
namespace {

using contract::Operator;
using contract::Threshold;

std::optional<Number> AsNumber(std::string_view text) {
  if (EqualsIgnoreAsciiCase(text, "true")) return Number::Parse("1");
  if (EqualsIgnoreAsciiCase(text, "false")) return Number::Parse("0");
  if (text == "inf") return Number::Parse("1e999999");
  if (text == "-inf") return Number::Parse("-1e999999");
  return Number::Parse(text);
}

std::optional<int64_t> AsMoment(std::string_view text) {
  return ParseIsoDateTime(text).transform([](const DateTime& moment) {
    return moment.day.value_or(0) * kMicrosPerDay + moment.time.value_or(0) -
           moment.offset.value_or(0) * kMicrosPerSecond;
  });
}

std::partial_ordering Compare(std::string_view value, const contract::Literal& limit) {
  const auto [a, b] = std::pair(AsNumber(value), AsNumber(limit.text));
  if (a && b) return *a <=> *b;
  if (a || b) return std::partial_ordering::unordered;
  const auto [earlier, later] = std::pair(AsMoment(value), AsMoment(limit.text));
  if (earlier && later) return *earlier <=> *later;
  return value <=> limit.text;
}

bool IsRange(const Threshold& threshold) {
  return threshold.op == Operator::kBetween || threshold.op == Operator::kNotBetween;
}

}  // namespace

bool Meets(std::string_view value, const Threshold& threshold) {
  const std::partial_ordering order = Compare(value, threshold.value);
  switch (threshold.op) {
    case Operator::kEqual:
      return order == 0;
    case Operator::kNotEqual:
      return order != 0 && value != "nan";
    case Operator::kGreater:
      return order > 0;
    case Operator::kGreaterOrEqual:
      return order >= 0;
    case Operator::kLess:
      return order < 0;
    case Operator::kLessOrEqual:
      return order <= 0;
    case Operator::kBetween:
      return order >= 0 && Compare(value, threshold.upper) <= 0;
    case Operator::kNotBetween:
      break;
  }
  return order < 0 || Compare(value, threshold.upper) > 0;
}

bool MayComeToMeet(std::string_view value, const Threshold& threshold, sql::Trend trend) {
  // A share of offending rows never falls to zero again.
  if (trend == sql::Trend::kWanders) return !ToleratesNone({threshold}, /*percent=*/true);
  if (trend != sql::Trend::kRises && trend != sql::Trend::kFalls) return false;
  if (threshold.op == Operator::kNotEqual || threshold.op == Operator::kNotBetween) return true;
  const std::partial_ordering order = Compare(value, threshold.value);
  const bool is_too_low = order < 0 || (order == 0 && threshold.op == Operator::kGreater);
  return order != std::partial_ordering::unordered && is_too_low == (trend == sql::Trend::kRises);
}

bool LandsOnAnEnd(std::string_view value, const Threshold& threshold) {
  return IsRange(threshold) &&
         (Compare(value, threshold.value) == 0 || Compare(value, threshold.upper) == 0);
}

bool ToleratesNone(const std::vector<Threshold>& thresholds, bool percent) {
  // Any share above zero can occur, but no count between zero and one.
  const std::string_view least = percent ? "1e-999" : "1";
  const auto caps_at_zero = [&](const Threshold& threshold) {
    const bool can_hold_higher_up =
        threshold.op == Operator::kNotEqual || threshold.op == Operator::kNotBetween;
    return !can_hold_higher_up && !Meets(least, threshold);
  };
  return std::ranges::all_of(thresholds, [](const Threshold& each) { return Meets("0", each); }) &&
         (thresholds.empty() || std::ranges::any_of(thresholds, caps_at_zero));
}

std::string Describe(const std::vector<Threshold>& thresholds) {
  static constexpr std::array<std::string_view, 8> kWords = {
      "=", "!=", ">", ">=", "<", "<=", "between", "not between"};
  std::string text;
  for (const Threshold& threshold : thresholds) {
    text += fmt::format("{}{} {}", text.empty() ? "" : " and ",
                        kWords[static_cast<size_t>(threshold.op)], threshold.value.text);
    if (IsRange(threshold)) text += " and " + threshold.upper.text;
  }
  return text;
}

}  // namespace lakepact::rules
