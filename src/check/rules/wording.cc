#include "check/rules/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "check/rules/thresholds.h"
#include "support/base/text.h"

namespace lakepact::rules {
namespace {

using contract::Operator;
using contract::RuleKind;

constexpr size_t kMostValues = 12;
constexpr size_t kLongestQuote = 200;

// On one line, and cut short if it is long.
std::string Quote(std::string_view text) {
  std::string line;
  for (const char c : Trim(text)) {
    const bool is_space = std::string_view(" \t\r\n").contains(c);
    if (line.size() >= kLongestQuote && (c & 0xC0) != 0x80) return line + "…";
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  if (line.ends_with('.') || line.ends_with(';')) line.pop_back();
  return line;
}

// Two phrases. The first follows "must", and describes a row that the metric does not count. The
// second follows the subject, and describes the rows that it counts.
std::pair<std::string, std::string> GoodAndBad(const contract::Rule& rule) {
  const bool lists = rule.values && !rule.values->empty();
  if (rule.kind == RuleKind::kDuplicateValues) return {"be unique", "repeats an earlier row"};
  if (rule.kind != RuleKind::kInvalidValues) {
    const std::string missing = lists ? "null or " + OneOf(*rule.values) : "null";
    return {"not be " + missing, "is " + missing};
  }
  std::vector<std::string> good;
  std::vector<std::string> bad;
  if (rule.values) {
    good.push_back("be " + OneOf(*rule.values));
    bad.push_back("is not " + OneOf(*rule.values));
  }
  if (rule.pattern) {
    good.push_back("match " + rule.pattern->text);
    bad.push_back("does not match " + rule.pattern->text);
  }
  return {fmt::to_string(fmt::join(good, " and ")), fmt::to_string(fmt::join(bad, " or "))};
}

std::string OfCount(const contract::Rule& rule, std::string_view subject) {
  const auto [good, bad] = GoodAndBad(rule);
  if (ToleratesNone(rule.thresholds, rule.percent)) return fmt::format("{} must {}", subject, good);
  return fmt::format("the {} of rows where {} {} must be {}", rule.percent ? "share" : "number",
                     subject, bad, InWords(rule.thresholds, rule.percent ? "%" : ""));
}

std::string OfSql(const contract::Rule& rule) {
  const std::string sql = Quote(rule.sql.text);
  if (rule.thresholds.empty()) return rule.description.empty() ? "must satisfy " + sql : sql;
  return fmt::format("{} must give {}", rule.description.empty() ? sql : "its query",
                     InWords(rule.thresholds));
}

std::string OfRule(const contract::Rule& rule, std::string_view subject) {
  const auto measure = [&](std::string_view what, std::string_view of) {
    return fmt::format("the {} {} must be {}", what, of, InWords(rule.thresholds));
  };
  switch (rule.kind) {
    case RuleKind::kRowCount:
      return measure("number of", "rows");
    case RuleKind::kAverage:
      return measure("average of", subject);
    case RuleKind::kSum:
      return measure("sum of", subject);
    case RuleKind::kMin:
      return measure("lowest", subject);
    case RuleKind::kMax:
      return measure("highest", subject);
    case RuleKind::kSql:
      return OfSql(rule);
    case RuleKind::kNotRunnable:
      return "";
    default:
      return OfCount(rule, subject);
  }
}

}  // namespace

std::string OneOf(const std::vector<contract::Literal>& values) {
  if (values.empty()) return "one of an empty list";
  const auto spell = [](const contract::Literal& value) {
    const bool is_plain =
        !value.text.empty() && Trim(value.text) == value.text && !value.text.contains(',');
    return is_plain ? value.text : fmt::format("\"{}\"", value.text);
  };
  const size_t more = values.size() - std::min(values.size(), kMostValues);
  return fmt::format(
      "{}{}{}", values.size() > 1 ? "one of " : "",
      fmt::join(values | std::views::take(kMostValues) | std::views::transform(spell), ", "),
      more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string InWords(const std::vector<contract::Threshold>& thresholds, std::string_view unit) {
  static constexpr std::array<std::string_view, 8> kWords = {
      "",           "other than ", "more than ", "at least ",
      "less than ", "at most ",    "between ",   "outside "};
  std::string text;
  for (const auto& [op, value, upper] : thresholds) {
    text += fmt::format("{}{}{}{}", text.empty() ? "" : " and ", kWords[std::to_underlying(op)],
                        value.text, unit);
    if (op == Operator::kBetween) text += fmt::format(" and {}{}", upper.text, unit);
    if (op == Operator::kNotBetween) text += fmt::format(" to {}{}", upper.text, unit);
  }
  return text;
}

std::string Asks(const contract::Rule& rule, std::string_view subject) {
  std::string sentence = OfRule(rule, subject);
  if (sentence.empty() || rule.description.empty()) return sentence;
  return fmt::format("{} ({})", Quote(rule.description), sentence);
}

}  // namespace lakepact::rules
