#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <iterator>
#include <set>

#include "contract/diff/parts.h"
#include "support/base/text.h"

namespace lakepact::contract::diff {
namespace {

// In the order of RuleKind.
constexpr std::string_view kMetrics[] = {
    "nullValues", "missingValues", "invalidValues", "duplicateValues",
    "rowCount",   "avg",           "sum",           "min",
    "max",        "sql",           "text"};
static_assert(std::size(kMetrics) == std::to_underlying(RuleKind::kNotRunnable) + 1);
// In the order of Operator.
constexpr std::string_view kOperators[] = {
    "=", "!=", ">", ">=", "<", "<=", "between", "not between"};

bool Blocks(const Rule& rule) {
  return rule.severity == Severity::kError && rule.kind != RuleKind::kNotRunnable;
}

// What the rule measures.
std::string Measure(const Rule& rule) {
  std::string text(kMetrics[std::to_underlying(rule.kind)]);
  if (!rule.columns.empty()) text += fmt::format("({})", fmt::join(rule.columns, ", "));
  if (rule.kind == RuleKind::kSql) text += fmt::format(" \"{}\"", Trim(rule.sql.text));
  return rule.percent ? text + " percent" : text;
}

std::set<std::string_view> ListedValues(const Rule& rule) {
  std::set<std::string_view> values;
  if (!rule.values) return values;
  for (const Literal& value : *rule.values) values.insert(value.text);
  return values;
}

// What it demands of that, but for its list of values.
std::string DemandBesidesValues(const Rule& rule) {
  std::vector<std::string> parts;
  if (rule.pattern) parts.push_back(fmt::format("of /{}/", rule.pattern->text));
  for (const auto& [op, value, upper] : rule.thresholds) {
    parts.push_back(fmt::format("{} {}{}{}", kOperators[std::to_underlying(op)], value.text,
                                upper.text.empty() ? "" : " and ", upper.text));
  }
  if (rule.severity != Severity::kError)
    parts.emplace_back(rule.severity == Severity::kInfo ? "(info)" : "(warning)");
  return fmt::to_string(fmt::join(parts, " "));
}

std::string Demand(const Rule& rule) {
  std::string rest = DemandBesidesValues(rule);
  if (!rule.values) return rest;
  return std::string(Trim(fmt::format("of [{}] {}", fmt::join(ListedValues(rule), ", "), rest)));
}

// Such as: now allows "paid", and no longer allows "lost". Empty unless only the list changed.
std::string SpellListChange(Pair<Rule> rules) {
  const auto& [before, after] = rules;
  if (!before.values || !after.values || Measure(before) != Measure(after) ||
      DemandBesidesValues(before) != DemandBesidesValues(after)) {
    return "";
  }
  const std::string_view verb = after.kind == RuleKind::kMissingValues ? "counts" : "allows";
  std::vector<std::string> parts;
  const auto add = [&](std::string_view when, const Rule& with, const Rule& without) {
    std::vector<std::string_view> values;
    std::ranges::set_difference(ListedValues(with), ListedValues(without),
                                std::back_inserter(values));
    if (values.empty()) return;
    parts.push_back(fmt::format("{} {} \"{}\"", when, verb, fmt::join(values, "\", \"")));
  };
  add("now", after, before);
  add("no longer", before, after);
  return fmt::to_string(fmt::join(parts, ", and "));
}

std::string SpellRule(const Rule& rule) {
  return std::string(Trim(Measure(rule) + " " + Demand(rule)));
}

// The thresholds that `MeasureOf` cannot turn into bounds.
std::string OtherThresholds(const Rule& rule) {
  std::string text;
  for (const auto& [op, value, upper] : rule.thresholds) {
    if (op == Operator::kNotEqual || op == Operator::kNotBetween || !Number::Parse(value.text)) {
      text += fmt::format("{} {} {};", std::to_underlying(op), value.text, upper.text);
    }
  }
  return text;
}

Impact JudgeRule(Pair<Rule> rules, Pair<Field> owners) {
  const auto& [before, after] = rules;
  if (!Blocks(before) || !Blocks(after))
    return {.readers = Blocks(before), .writers = Blocks(after)};
  if (Measure(before) != Measure(after)) return kDifferent;
  const Field from = MeasureOf(before);
  const Field to = MeasureOf(after);
  Impact values = CompareAllowed(owners, rules.Of(&Rule::values)) |
                  CompareDemands(TextOf(before.pattern), TextOf(after.pattern));
  if (after.kind == RuleKind::kMissingValues) {
    // Here the list names the values that are refused, and an absent list refuses nothing.
    values = CompareAllowed({owners.after, owners.before},
                            {after.values.value_or(std::vector<Literal>{}),
                             before.values.value_or(std::vector<Literal>{})});
  }
  return values | CompareBounds({from, to}, true) | CompareBounds({from, to}, false) |
         CompareDemands(OtherThresholds(before), OtherThresholds(after));
}

std::vector<Rule> Declared(std::vector<Rule> rules) {
  std::erase_if(rules, [](const Rule& rule) { return rule.derived; });
  return rules;
}

std::string Title(const Rule& rule) {
  return rule.name.empty() ? "rule" : fmt::format("rule \"{}\"", rule.name);
}

void CompareRule(Pair<Rule> rules, Pair<Field> owners, const Recorder& record) {
  const auto& [before, after] = rules;
  const std::string title = Title(after);
  const bool same_measure = Measure(before) == Measure(after);
  const std::string subject =
      same_measure ? fmt::format("{} ({:.60})", title, Measure(after)) : title;
  const Impact breaks = JudgeRule(rules, owners);
  if (const std::string change = SpellListChange(rules); !change.empty()) {
    record.Add("rule-changed", subject + " " + change, breaks);
  } else {
    const auto spell = same_measure ? Demand : SpellRule;
    record.Value("rule-changed", subject, spell(before), spell(after), breaks);
  }
  record.Value("description-changed", "description of " + title, before.description,
               after.description);
  if (!record.session.same_standard) return;
  record.Value("metadata-changed", "name of " + title, before.name, after.name);
  record.Value("metadata-changed", "details of " + title, Spell(before.carried),
               Spell(after.carried));
}

// By stored names where the reference resolves, so that its spelling does not matter.
std::string SpellSide(const std::vector<Relationship::Reference>& side, const Asset& owner,
                      Resolver& resolver) {
  std::vector<std::string> parts;
  for (const Relationship::Reference& reference : side) {
    const Target target = resolver.Resolve(reference, owner);
    std::string& text = parts.emplace_back(reference.text);
    if (target.asset == nullptr || target.path.size() < reference.path.size()) continue;
    text = target.asset->stored_name();
    for (const Field* field : target.path) text += "." + field->stored_name();
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::set<std::string> SpellAll(const std::vector<Relationship>& relationships, const Asset& owner,
                               Resolver& resolver) {
  std::set<std::string> texts;
  for (const Relationship& relationship : relationships) {
    texts.emplace(Trim(SpellSide(relationship.from, owner, resolver) + " to " +
                       SpellSide(relationship.to, owner, resolver)));
  }
  return texts;
}

}  // namespace

void CompareRules(Pair<std::vector<Rule>> rules, Pair<Field> owners, const Recorder& record) {
  const std::vector<Rule> old_rules = Declared(rules.before);
  const std::vector<Rule> new_rules = Declared(rules.after);
  Matcher<Rule>({old_rules, new_rules})
      .By([](const Rule& rule) { return rule.name; })
      .By([](const Rule& rule) { return SpellRule(rule) + rule.description; })
      .By(Measure)
      .ForEach([&](const Rule* before, const Rule* after) {
        if (after == nullptr) {
          record.Value("rule-removed", Title(*before), SpellRule(*before), "",
                       {.readers = Blocks(*before)});
        } else if (before == nullptr) {
          record.Value("rule-added", Title(*after), "", SpellRule(*after),
                       {.writers = Blocks(*after)});
        } else {
          CompareRule({*before, *after}, owners, record);
        }
      });
}

void CompareRelationships(Pair<std::vector<Relationship>> relationships, Pair<Asset> assets,
                          const Recorder& record) {
  const auto before = SpellAll(relationships.before, assets.before, record.session.before);
  const auto after = SpellAll(relationships.after, assets.after, record.session.after);
  for (const std::string& text : before) {
    if (!after.contains(text))
      record.Add("relationship-removed", "relationship removed: " + text, kLooser);
  }
  for (const std::string& text : after) {
    if (!before.contains(text))
      record.Add("relationship-added", "relationship added: " + text, kTighter);
  }
}

}  // namespace lakepact::contract::diff
