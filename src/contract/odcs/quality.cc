#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <utility>

#include "contract/constraint_names.h"
#include "contract/odcs/odcs.h"
#include "contract/sql_dialect.h"
#include "contract/unrunnable.h"
#include "support/base/text.h"

namespace lakepact::contract::odcs {
namespace {

using enum RuleKind;

// The operators come first, in the order of Operator.
constexpr std::string_view kEnforcedRuleKeys[] = {"mustBe",
                                                  "mustNotBe",
                                                  "mustBeGreaterThan",
                                                  "mustBeGreaterOrEqualTo",
                                                  "mustBeLessThan",
                                                  "mustBeLessOrEqualTo",
                                                  "mustBeBetween",
                                                  "mustNotBeBetween",
                                                  "type",
                                                  "metric",
                                                  "rule",
                                                  "query",
                                                  "arguments",
                                                  "validValues",
                                                  "unit",
                                                  "severity"};
constexpr Names kOperators = Names(kEnforcedRuleKeys).first(8);
// Those that have a member in the model come first.
constexpr std::string_view kDescriptiveRuleKeys[] = {"description",
                                                     "skipReason",
                                                     "restates",
                                                     "carried",
                                                     "id",
                                                     "name",
                                                     "dimension",
                                                     kDialectKey,
                                                     "method",
                                                     "businessImpact",
                                                     "schedule",
                                                     "scheduler",
                                                     "tags",
                                                     "engine",
                                                     "implementation",
                                                     "customProperties",
                                                     "authoritativeDefinitions"};
constexpr Names kModelledRuleKeys = Names(kDescriptiveRuleKeys).first(4);
constexpr std::string_view kArguments[] = {"missingValues", "validValues", "pattern", "properties"};

constexpr std::string_view kMetricNames[] = {"nullValues",
                                             "nullCount",
                                             "nullCheck",
                                             "missingValues",
                                             "invalidValues",
                                             "validValues",
                                             "duplicateValues",
                                             "duplicateCount",
                                             "uniqueCheck",
                                             "rowCount",
                                             "countCheck",
                                             "avg",
                                             "sum",
                                             "min",
                                             "max"};
constexpr RuleKind kMetricKinds[] = {kNullValues,
                                     kNullValues,
                                     kNullValues,
                                     kMissingValues,
                                     kInvalidValues,
                                     kInvalidValues,
                                     kDuplicateValues,
                                     kDuplicateValues,
                                     kDuplicateValues,
                                     kRowCount,
                                     kRowCount,
                                     kAverage,
                                     kSum,
                                     kMin,
                                     kMax};
static_assert(std::size(kMetricNames) == std::size(kMetricKinds));

bool CountsBadRows(RuleKind kind) {
  return kind == kNullValues || kind == kMissingValues || kind == kInvalidValues ||
         kind == kDuplicateValues;
}

constexpr std::string_view kSeverities[] = {"error", "warning", "info"};

Severity SeverityOf(std::string_view text) {
  static constexpr std::string_view kWarnings[] = {"warning", "warn", "low", "minor", "trivial"};
  if (EqualsIgnoreAsciiCase(text, "info")) return Severity::kInfo;
  return FindName(text, kWarnings) ? Severity::kWarning : Severity::kError;
}

bool IsSelect(std::string_view sql) {
  static constexpr std::string_view kOpeners[] = {"select", "with"};
  sql = Trim(sql);
  return FindName(sql.substr(0, sql.find_first_of(" \t\r\n")), kOpeners).has_value();
}

Field* FindRuleField(Asset& asset, const Node& name, Reader& reader) {
  const std::string text = reader.Text(name);
  auto found = std::ranges::find(asset.fields, text, &Field::name);
  if (found == asset.fields.end())
    found = std::ranges::find(asset.fields, text, &Field::stored_name);
  if (found != asset.fields.end()) return &*found;
  std::vector<std::string_view> names;
  names.reserve(asset.fields.size());
  for (const Field& field : asset.fields) names.emplace_back(field.name);
  const std::string hint = SuggestClosest(text, names);
  reader.Fail(name, codes::kUnknownProperty, fmt::format("the asset has no property \"{}\"", text),
              hint.empty() ? "name one of its top-level properties" : hint);
  return nullptr;
}

// Reads one entry of a `quality` list, which belongs to `field` or else to `asset`.
class RuleReader {
 public:
  RuleReader(const Node& node, Asset* asset, Field* field, Reader& reader)
      : node_(node), arguments_(node["arguments"]), asset_(asset), field_(field), reader_(reader) {}

  void AddToOwner() && {
    CheckKeys();
    rule_.name = reader_.Text(Either(node_["id"], node_["name"]));
    rule_.severity = SeverityOf(reader_.Text(node_["severity"]));
    rule_.description = reader_.Text(node_["description"]);
    rule_.origin = node_.origin();
    if (Has("restates")) return Restate();
    if (Has("skipReason")) {
      Skip(reader_.Text(node_["skipReason"]));
    } else {
      ReadByType();
    }
    if (rule_.kind == kNotRunnable) KeepOnlyReport();
    rule_.carried = Carry(node_, [this](std::string_view key) { return IsModelled(key); });
    (field_ != nullptr ? field_->rules : asset_->rules).push_back(std::move(rule_));
  }

 private:
  bool Has(std::string_view key) const { return node_[key].has_value(); }

  // Prose, and a rule for another engine, may spell a constraint as they like.
  void CheckKeys() {
    std::vector<std::string_view> descriptive(std::from_range, kDescriptiveRuleKeys);
    const bool is_for_others =
        !AsksForCheck(node_) &&
        (Has("engine") || node_["type"].text() == "text" || node_["type"].text() == "custom");
    for (const auto& [key, value] : node_.entries()) {
      const std::string& name = key.text();
      if (is_for_others && (NamesConstraint(name) || std::ranges::contains(kArguments, name))) {
        descriptive.emplace_back(name);
      }
    }
    reader_.CheckKeys(node_, {.enforced = kEnforcedRuleKeys,
                              .descriptive = descriptive,
                              .misplaced = kArguments,
                              .misplaced_hint = "move it under arguments"});
  }

  // A rule that does not run is carried whole.
  bool IsModelled(std::string_view key) const {
    if (key == "name") return !Has("id");
    if (key == "severity") return FindName(node_[key].text(), kSeverities).has_value();
    if (std::ranges::contains(kModelledRuleKeys, key)) return true;
    if (rule_.kind == kNotRunnable) return key == "type" && Has("skipReason");
    if (key == "unit") return rule_.percent;
    return std::ranges::contains(kEnforcedRuleKeys, key);
  }

  void KeepOnlyReport() {
    rule_.thresholds.clear();
    rule_.percent = false;
    rule_.columns.clear();
    rule_.sql = {};
    rule_.values.reset();
    rule_.pattern.reset();
  }

  // An export spells some things as rules for the sake of other tools.
  void Restate() {
    if (node_["restates"].text() != "enum" || field_ == nullptr) return;
    ReadMetric();
    if (!field_->constraints.allowed_values) field_->constraints.allowed_values = rule_.values;
  }

  void Skip(std::string reason) {
    rule_.kind = kNotRunnable;
    rule_.skip_reason = std::move(reason);
  }

  void ReadByType() {
    static constexpr std::string_view kTypes[] = {"library", "sql", "text", "custom"};
    const auto index = reader_.Choice(node_["type"], kTypes, "a type of rule");
    const std::string_view type = index ? kTypes[*index] : "";
    const bool has_metric = Has("metric") || Has("rule") || Has("validValues");
    if (type == "text") {
      Skip("the rule is prose");
    } else if (type == "sql" || (Has("query") && (type == "custom" || !has_metric))) {
      ReadSql();
    } else if (type == "custom" || (!has_metric && Has("engine"))) {
      const std::string engine = reader_.Text(node_["engine"]);
      Skip(engine.empty() ? "the rule is for another engine"
                          : fmt::format("the rule is for the engine \"{}\"", engine));
    } else if (has_metric) {
      ReadMetric();
    } else {
      Skip("the rule names no metric and no query");
    }
  }

  void ReadSql() {
    rule_.kind = kSql;
    CheckDialect(node_[kDialectKey], reader_);
    rule_.sql = reader_.Scalar(reader_.Require(node_, "query")).value_or(Literal{});
    if (ReadThresholds() || rule_.sql.text.empty()) return;
    const bool select = IsSelect(rule_.sql.text);
    if (select) Skip("the query has no operator to compare its result with");
    reader_.Warn(node_, codes::kMissingKey,
                 select ? "a SELECT without an operator is not run"
                        : "a query without an operator is run as a condition on each row",
                 select ? "add an operator such as \"mustBe: 0\""
                        : "other ODCS tools need a SELECT with an operator such as \"mustBe: 0\"");
  }

  void ReadMetric() {
    const Node& metric = Either(node_["metric"], node_["rule"]);
    const std::string name = metric.has_value() ? reader_.Text(metric) : "validValues";
    const auto index = FindName(name, kMetricNames);
    if (!index) {
      Skip(fmt::format("\"{}\" is not a metric that lakepact knows", name));
      if (std::string hint = SuggestClosest(name, kMetricNames); !hint.empty()) {
        reader_.Warn(metric, codes::kInvalidValue, rule_.skip_reason, std::move(hint));
      }
      return;
    }
    rule_.kind = kMetricKinds[*index];
    if (reader_.IsMapping(arguments_)) reader_.CheckKeys(arguments_, {.enforced = kArguments});
    if (Has("query")) Unused(node_["query"]);
    const bool has_operator = ReadThresholds();
    if (!has_operator && CountsBadRows(rule_.kind)) {
      rule_.thresholds.push_back({.value = {"0", node_.origin()}});
    }
    ReadUnit();
    ReadColumns();
    ReadValues();
    if (!has_operator && rule_.thresholds.empty()) {
      Skip(fmt::format("{} has no operator to compare it with", name));
    }
  }

  void Unused(const Node& node) {
    if (!node.has_value()) return;
    reader_.Fail(node, codes::kNotApplicable, "the rule's metric does not use this",
                 "remove it, or move it to a rule of its own");
  }

  // Returns whether the rule has an operator, usable or not.
  bool ReadThresholds() {
    bool any = false;
    for (size_t i = 0; i < kOperators.size(); ++i) {
      const Node& value = node_[kOperators[i]];
      if (value.kind() == Node::Kind::kAbsent) continue;
      any = true;
      const auto op = static_cast<Operator>(i);
      if (op == Operator::kBetween || op == Operator::kNotBetween) {
        ReadRange(op, value);
      } else if (auto operand = ReadOperand(op, value)) {
        rule_.thresholds.push_back({.op = op, .value = *std::move(operand)});
      }
    }
    return any;
  }

  std::optional<Literal> ReadOperand(Operator op, const Node& value) {
    if (!value.has_value()) reader_.WrongKind(value, "a number", "give the operator its value");
    const bool any_scalar = (op == Operator::kEqual || op == Operator::kNotEqual) &&
                            (rule_.kind == kSql || rule_.kind == kMin || rule_.kind == kMax);
    return any_scalar ? reader_.Scalar(value) : reader_.Number(value);
  }

  void ReadRange(Operator op, const Node& range) {
    if (range.items().size() != 2) {
      return reader_.WrongKind(range, "a list of two numbers", "write [lowest, highest]");
    }
    auto low = ReadOperand(op, range.items()[0]);
    auto high = ReadOperand(op, range.items()[1]);
    if (!low || !high) return;
    if (Approximate(*low) > Approximate(*high)) {
      reader_.Fail(range, codes::kInvalidValue, "the range ends before it begins",
                   fmt::format("write [{}, {}]", high->text, low->text));
    }
    rule_.thresholds.push_back({.op = op, .value = *std::move(low), .upper = *std::move(high)});
  }

  // On an aggregate, the unit only describes the column's values.
  void ReadUnit() {
    static constexpr std::string_view kUnits[] = {"percent", "percentage", "%", "rows", "row"};
    const std::string unit = reader_.Text(node_["unit"]);
    const auto index = FindName(unit, kUnits);
    const bool percent = index && *index < 3;
    if (percent && rule_.kind == kRowCount) Skip("a row count has no percentage");
    if (!CountsBadRows(rule_.kind)) return;
    rule_.percent = percent;
    if (index || unit.empty()) return;
    const std::string message = fmt::format("\"{}\" is not a unit", unit);
    if (std::string hint = SuggestClosest(unit, Names(kUnits).first(1)); !hint.empty()) {
      reader_.Fail(node_["unit"], codes::kInvalidValue, message, std::move(hint));
    } else if (FindName(unit, Split("pct perc pc ratio fraction share proportion rate", ' '))) {
      reader_.Fail(node_["unit"], codes::kInvalidValue, message,
                   "write percent, with limits from 0 to 100");
    } else {
      reader_.Warn(node_["unit"], codes::kInvalidValue, message + ", so rows are counted",
                   "write rows or percent");
    }
  }

  void ReadColumns() {
    const Node& list = arguments_["properties"];
    if (rule_.kind == kNotRunnable) return;
    if (rule_.kind == kRowCount) return Unused(list);
    const std::span<const Node> names = reader_.List(list);
    if (field_ != nullptr) {
      const auto is_other = [this](const Node& name) {
        return name.text() != field_->name && name.text() != field_->stored_name();
      };
      if (names.size() > 1 || std::ranges::any_of(names, is_other)) {
        Skip("a rule on other properties belongs in the asset's quality list");
      }
    } else if (rule_.kind == kDuplicateValues && !names.empty()) {
      for (const Node& name : names) {
        const Field* field = FindRuleField(*asset_, name, reader_);
        if (field != nullptr) rule_.columns.push_back(field->stored_name());
      }
    } else if (names.size() == 1) {
      field_ = FindRuleField(*asset_, names[0], reader_);
    } else {
      Skip(names.empty() ? "the rule names no property in arguments.properties"
                         : "the metric measures one property, and the rule names several");
    }
  }

  void ReadValues() {
    if (rule_.kind == kNotRunnable) return;
    const Node& valid = Either(arguments_["validValues"], node_["validValues"]);
    if (rule_.kind == kMissingValues) {
      rule_.values = reader_.Scalars(arguments_["missingValues"]);
    } else {
      Unused(arguments_["missingValues"]);
    }
    if (rule_.kind != kInvalidValues) {
      Unused(valid);
      Unused(arguments_["pattern"]);
      return;
    }
    rule_.values = reader_.Scalars(valid);
    rule_.pattern = reader_.Scalar(arguments_["pattern"]);
    if (rule_.values || rule_.pattern || field_ == nullptr) return;
    rule_.values = field_->constraints.allowed_values;
    rule_.pattern = field_->constraints.pattern;
    if (!rule_.values && !rule_.pattern) Skip("the rule gives no validValues and no pattern");
  }

  const Node& node_;
  const Node& arguments_;
  Asset* asset_;
  Field* field_;
  Reader& reader_;
  Rule rule_;
};

}  // namespace

void ReadFieldRules(const Node& property, Field& field, Reader& reader) {
  for (const Node& rule : reader.Mappings(property["quality"])) {
    RuleReader(rule, nullptr, &field, reader).AddToOwner();
  }
  field.relationships = ReadRelationships(property, field.rules, reader);
}

void ReadAssetRules(const Node& node, Asset& asset, Reader& reader) {
  for (const Node& rule : reader.Mappings(node["quality"])) {
    RuleReader(rule, &asset, nullptr, reader).AddToOwner();
  }
  asset.relationships = ReadRelationships(node, asset.rules, reader);
}

bool CarriesRuleKey(std::string_view key) {
  return key == "severity" || key == "unit" ||
         std::ranges::contains(Names(kDescriptiveRuleKeys).subspan(kModelledRuleKeys.size()), key);
}

bool IsRuleKey(std::string_view key) {
  return CarriesRuleKey(key) || std::ranges::contains(kEnforcedRuleKeys, key);
}

Names OperatorNames() { return kOperators; }

Rule SkippedRule(const Node& node, std::string default_name, std::string reason) {
  const Node& name = Either(node["id"], node["name"]);
  if (name.is_scalar()) default_name = name.text();
  return {.name = std::move(default_name),
          .skip_reason = std::move(reason),
          .derived = true,
          .description = node["description"].text(),
          .origin = node.origin()};
}

}  // namespace lakepact::contract::odcs
