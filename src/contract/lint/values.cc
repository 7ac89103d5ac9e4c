#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <unordered_map>

#include "contract/lint/checks.h"
#include "contract/literals.h"
#include "contract/matcher.h"
#include "contract/physical_type.h"
#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

// Wide contracts repeat their patterns, and compiling one costs more than all else in a field.
class Patterns {
 public:
  const Matcher* Compile(const Literal& pattern, Diagnostics& findings) {
    std::unique_ptr<Matcher>& compiled = compiled_[pattern.text];
    if (!compiled) compiled = CompileMatcher(pattern, findings);
    return compiled.get();
  }

 private:
  std::unordered_map<std::string_view, std::unique_ptr<Matcher>> compiled_;
};

// The values between a lower and an upper limit, either of which may be missing.
struct Interval {
  std::optional<Limit> low;
  std::optional<Limit> high;

  bool IsEmpty() const {
    return low && high &&
           (low->rank == high->rank ? low->bound->exclusive || high->bound->exclusive
                                    : low->rank > high->rank);
  }

  bool Holds(const Number& rank) const {
    return (!low || (low->bound->exclusive ? rank > low->rank : rank >= low->rank)) &&
           (!high || (high->bound->exclusive ? rank < high->rank : rank <= high->rank));
  }

  // Narrows `range`, whose unit is ten to the power of minus `scale`.
  UnscaledRange Clip(UnscaledRange range, int scale) const {
    if (low) {
      const Number::Scaled end = low->rank.Scale(scale);
      range.lowest =
          std::max(range.lowest, end.floor + (low->bound->exclusive || !end.exact ? 1 : 0));
    }
    if (high) {
      const Number::Scaled end = high->rank.Scale(scale);
      range.highest =
          std::min(range.highest, end.floor - (high->bound->exclusive && end.exact ? 1 : 0));
    }
    return range;
  }

  const Origin& origin() const { return (high ? high : low).value().bound->value.origin; }

  std::string ToString() const {
    std::string text;
    if (low) text = (low->bound->exclusive ? "> " : ">= ") + low->bound->value.text;
    if (low && high) text += " and ";
    if (high) text += (high->bound->exclusive ? "< " : "<= ") + high->bound->value.text;
    return text;
  }
};

class FieldChecker {
 public:
  FieldChecker(const Field& field, Patterns& patterns, Diagnostics& findings)
      : field_(field),
        limits_(field.constraints),
        findings_(findings),
        parser_(field, findings),
        interval_{Strictest(limits_.minimums, true, parser_),
                  Strictest(limits_.maximums, false, parser_)},
        pattern_(limits_.pattern ? patterns.Compile(*limits_.pattern, findings) : nullptr) {}

  void Check() {
    for (const Bound& bound : limits_.minimums) CheckReadable(bound);
    for (const Bound& bound : limits_.maximums) CheckReadable(bound);
    CheckFraction();
    const bool has_values = CheckInterval();
    CheckCounts("minLength", limits_.min_length, "maxLength", limits_.max_length);
    CheckCounts("minItems", limits_.min_items, "maxItems", limits_.max_items);
    CheckCounts("minProperties", limits_.min_properties, "maxProperties", limits_.max_properties);
    CheckCounts("the number of required properties", std::ssize(limits_.required_properties),
                "maxProperties", limits_.max_properties);
    if (has_values && limits_.allowed_values) CheckAllowedValues(*limits_.allowed_values);
  }

 private:
  void CheckFraction() {
    if (!IsTemporal(field_.type) || field_.type.precision <= kDefaultTimePrecision) return;
    findings_.Add(
        AsWarning(Problem(field_.origin, codes::kUnsupported,
                          fmt::format("\"{}\" has {} fractional digits, and a table keeps {}",
                                      field_.name, field_.type.precision, kDefaultTimePrecision),
                          "a finer value is quarantined, unless the field has a rounding (ODCS: "
                          "the custom property lakepact.rounding), such as down")));
  }

  void CheckReadable(const Bound& bound) {
    if (!IsOrdered(field_.type) || parser_.Rank(bound.value.text)) return;
    findings_.Add(Problem(bound.value.origin, codes::kUnusableOption,
                          fmt::format("\"{:.60}\" is not a {}", bound.value.text,
                                      IsTemporal(field_.type) ? Describe(field_.type) : "number"),
                          "write it the way a value of this field is written"));
  }

  // Returns whether the bounds leave any value.
  bool CheckInterval() {
    if (!interval_.low && !interval_.high) return true;
    std::optional<UnscaledRange> range = RangeOf(field_.type);
    if (IsTemporal(field_.type)) range = {INT64_MIN, INT64_MAX};
    if (range) range = interval_.Clip(*range, field_.type.scale);
    if (!interval_.IsEmpty() && (!range || range->lowest <= range->highest)) return true;
    findings_.Add(Problem(interval_.origin(), codes::kContradiction,
                          fmt::format("no {} is {}", Describe(field_.type), interval_.ToString()),
                          interval_.IsEmpty() ? "make the minimum less than the maximum"
                                              : "widen the bounds or the type"));
    return false;
  }

  void CheckCounts(std::string_view least_name, std::optional<int64_t> least,
                   std::string_view most_name, std::optional<int64_t> most) {
    if (!least || !most || *least <= *most) return;
    findings_.Add(
        Problem(field_.origin, codes::kContradiction,
                fmt::format("{} ({}) is above {} ({})", least_name, *least, most_name, *most),
                fmt::format("raise {} to {} or more", most_name, *least)));
  }

  void CheckAllowedValues(const std::vector<Literal>& values) {
    std::set<LiteralParser::Identity> seen;
    for (const Literal& value : values) {
      if (!seen.insert(parser_.Identify(value.text)).second) {
        findings_.Add(AsWarning(Problem(value.origin, codes::kDuplicateValue,
                                        fmt::format("\"{:.60}\" is listed twice", value.text),
                                        "remove one")));
      } else if (const std::string reason = Refusal(value.text); !reason.empty()) {
        findings_.Add(
            AsWarning(Problem(value.origin, codes::kContradiction,
                              fmt::format("the allowed value \"{:.60}\" {}", value.text, reason),
                              "remove the value, or change what refuses it")));
      }
    }
  }

  // Why a row with this value would be quarantined; empty if it would not be.
  std::string Refusal(const std::string& text) const {
    if (IsOrdered(field_.type)) {
      const std::optional<Number> rank = parser_.Rank(text);
      if (!rank || !FitsType(*rank)) return "is no " + Describe(field_.type);
      return interval_.Holds(*rank) ? "" : "is not " + interval_.ToString();
    }
    if (field_.type.kind != TypeKind::kString) return "";
    const int64_t length = std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
    if (length < limits_.min_length.value_or(0)) return "is shorter than minLength";
    if (length > limits_.max_length.value_or(length)) return "is longer than maxLength";
    return pattern_ == nullptr || pattern_->Finds(text) ? "" : "does not match the pattern";
  }

  bool FitsType(const Number& rank) const {
    const std::optional<UnscaledRange> range = RangeOf(field_.type);
    const Number::Scaled value = rank.Scale(field_.type.scale);
    return !range || (value.exact && value.floor >= range->lowest && value.floor <= range->highest);
  }

  const Field& field_;
  const Constraints& limits_;
  Diagnostics& findings_;
  LiteralParser parser_;
  Interval interval_;
  const Matcher* pattern_;
};

void CheckRules(const std::vector<Rule>& rules, Patterns& patterns, Diagnostics& findings) {
  for (const Rule& rule : rules) {
    if (rule.pattern) patterns.Compile(*rule.pattern, findings);
    // A reader reports a range that ends before it begins.
    if (rule.thresholds.size() == 1 && rule.thresholds[0].op == Operator::kBetween) continue;
    const Field measure = MeasureOf(rule);
    const LiteralParser parser(measure, findings);
    const Interval interval{Strictest(measure.constraints.minimums, true, parser),
                            Strictest(measure.constraints.maximums, false, parser)};
    if (!interval.IsEmpty()) continue;
    findings.Add(Problem(
        rule.origin, codes::kContradiction,
        "the rule can never pass: its value would be " + interval.ToString(),
        rule.percent ? "a percentage is from 0 to 100" : "change the operators or their values"));
  }
}

}  // namespace

void CheckValues(const Contract& contract, Diagnostics& findings) {
  Patterns patterns;
  for (const Asset& asset : contract.assets) {
    CheckRules(asset.rules, patterns, findings);
    ForEachField(asset.fields, [&](const Field& field) {
      FieldChecker(field, patterns, findings).Check();
      CheckRules(field.rules, patterns, findings);
    });
  }
}

}  // namespace lakepact::contract::lint
