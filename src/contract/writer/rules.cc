#include <algorithm>
#include <utility>

#include "contract/odcs/odcs.h"
#include "contract/writer/draft.h"
#include "support/base/node_writer.h"

namespace lakepact::contract::odcs {
namespace {

using enum RuleKind;

// SQL, `min` and `max` may be compared with any value, which must keep its spelling.
Node Operand(const Literal& value, const Threshold& threshold, RuleKind kind) {
  const bool any = (threshold.op == Operator::kEqual || threshold.op == Operator::kNotEqual) &&
                   (kind == kSql || kind == kMin || kind == kMax);
  if (any && PortableNumber(value.text) != value.text) return TextNode(value.text);
  const bool boolean = value.text == "true" || value.text == "false";
  return ValueNode(value, boolean ? TypeKind::kBoolean : TypeKind::kDecimal);
}

void WriteThresholds(const Rule& rule, Draft& draft) {
  if (rule.thresholds.empty() && rule.kind != kSql) draft.Set("mustBe", IntegerNode(0));
  for (const Threshold& threshold : rule.thresholds) {
    Node operand = Operand(threshold.value, threshold, rule.kind);
    if (threshold.op == Operator::kBetween || threshold.op == Operator::kNotBetween) {
      operand = Node::Sequence({operand, Operand(threshold.upper, threshold, rule.kind)});
    }
    draft.Set(OperatorNames()[std::to_underlying(threshold.op)], operand);
  }
  if (rule.percent) draft.SetText("unit", "percent");
}

Node Values(const Rule& rule, const Field* field) {
  if (!rule.values) return {};
  const TypeKind kind = field == nullptr ? TypeKind::kString : field->type.kind;
  return Either(ListOf(*rule.values, [&](const Literal& each) { return ValueNode(each, kind); }),
                Node::Sequence({}));
}

// Returns whether the rule has `arguments`, which came with v3.1.
bool WriteMetric(const Rule& rule, const Field* field, int minor, Draft& draft) {
  // In the order of RuleKind.
  static constexpr std::string_view kMetrics[] = {
      "nullValues", "missingValues", "invalidValues", "duplicateValues",
      "rowCount",   "avg",           "sum",           "min",
      "max"};
  static constexpr std::string_view kOlder[] = {
      "nullCount", "missingValues", "validValues", "duplicateCount", "rowCount", "avg",
      "sum",       "min",           "max"};
  const auto index = std::to_underlying(rule.kind);
  draft.SetText("type", "library");
  draft.SetText(minor == 0 ? "rule" : "metric", (minor == 0 ? kOlder : kMetrics)[index]);
  Draft arguments;
  if (rule.kind == kMissingValues) {
    arguments.Set("missingValues", Values(rule, field));
  } else {
    (minor == 0 ? draft : arguments).Set("validValues", Values(rule, field));
  }
  if (rule.pattern) arguments.Set("pattern", TextNode(rule.pattern->text));
  if (field == nullptr) arguments.Set("properties", ListOf(rule.columns, TextNode));
  return draft.Set("arguments", arguments.BuildIfAny()).Has("arguments");
}

// A rule that was read from ODCS and does not run is carried whole.
void WriteUnrunnable(const Rule& rule, Draft& draft) {
  const auto says_what = [](const CustomProperty& each) {
    static constexpr std::string_view kKeys[] = {"type",  "metric", "rule",
                                                 "query", "engine", "validValues"};
    return std::ranges::contains(kKeys, each.name);
  };
  if (std::ranges::none_of(rule.carried, says_what)) {
    draft.SetText("type", "text").Hide("skipReason", TextNode(rule.skip_reason));
  }
}

Node References(const std::vector<Relationship::Reference>& references, bool single) {
  const Node list = ListOf(references, [](const auto& each) { return TextNode(each.text); });
  return single && list.has_value() ? list.items().front() : list;
}

}  // namespace

Node WriteRule(const Rule& rule, const Field* field, Target& target) {
  if (rule.derived) return {};
  Draft draft;
  if (!FindCustom(rule.carried, "id").has_value()) draft.SetText("name", rule.name);
  draft.SetText("description", rule.description);
  if (rule.kind == kNotRunnable) {
    WriteUnrunnable(rule, draft);
  } else if (rule.kind == kSql) {
    draft.SetText("type", "sql").SetText("query", rule.sql.text);
  } else if (WriteMetric(rule, field, target.minor, draft) && target.minor == 0 && !rule.native) {
    ++target.misfits;
  }
  if (rule.kind != kNotRunnable) WriteThresholds(rule, draft);
  if (rule.severity != Severity::kError) {
    draft.SetText("severity", rule.severity == Severity::kInfo ? "info" : "warning");
  }
  draft.Carry(rule.carried, rule.kind == kNotRunnable ? IsRuleKey : CarriesRuleKey);
  if (rule.native) draft.Hide("restates", TextNode("lakelogic"));
  return draft.Build();
}

Node WriteEnumRule(const Field& field, const Target& target) {
  const Rule rule{.kind = kInvalidValues, .values = field.constraints.allowed_values};
  Draft draft;
  WriteMetric(rule, &field, target.minor, draft);
  WriteThresholds(rule, draft);
  return draft.Hide("restates", TextNode("enum")).Build();
}

Node WriteRelationship(const Relationship& relationship) {
  const bool single = relationship.from.size() <= 1 && relationship.to.size() <= 1;
  return Draft()
      .Set("from", References(relationship.from, single))
      .Set("to", References(relationship.to, single))
      .Carry(relationship.carried)
      .Build();
}

}  // namespace lakepact::contract::odcs
