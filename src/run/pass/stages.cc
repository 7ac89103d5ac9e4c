#include "run/pass/stages.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "check/rules/placeholders.h"
#include "contract/lakelogic/lakelogic.h"
#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

using contract::Field;
using transform::Names;

// Leaves a field only its type and constraints. Uniqueness, rules and relationships may concern
// several rows, so they wait for the final rows.
void KeepConstraints(Field& field) {
  field.unique = false;
  field.rules.clear();
  field.relationships.clear();
  std::ranges::for_each(field.type.children, KeepConstraints);
}

class RuleMover {
 public:
  RuleMover(const std::vector<transform::Column>& early, transform::Flow& flow) : flow_(flow) {
    for (const transform::Column& column : early) early_.insert(AsciiLower(column.name));
  }

  bool IsEarly(const std::string& column) const { return early_.contains(AsciiLower(column)); }

  // Removes from `rules` those that belong to the first pass, and returns them.
  std::vector<contract::Rule> Move(std::vector<contract::Rule>& rules, const std::string& owner) {
    std::vector<contract::Rule> first;
    std::vector<contract::Rule> last;
    for (contract::Rule& rule : rules) {
      if (rule.native && !rule.native->on_dataset &&
          rule.kind != contract::RuleKind::kNotRunnable) {
        // The name is made distinct here, since each pass would number only its own rules.
        rule.name = Distinct(rule.name.empty() ? owner + ".sql" : rule.name);
      }
      (ComesFirst(rule) ? first : last).push_back(std::move(rule));
    }
    rules = std::move(last);
    return first;
  }

 private:
  std::string Distinct(const std::string& wanted) {
    std::string name = wanted;
    for (int copy = 2; !names_.insert(name).second; ++copy)
      name = fmt::format("{}#{}", wanted, copy);
    return name;
  }

  bool ComesFirst(const contract::Rule& rule) {
    if (!rule.native || rule.native->on_dataset || rule.native->phase == contract::Phase::kPost ||
        rule.kind == contract::RuleKind::kNotRunnable) {
      return false;
    }
    return std::ranges::none_of(NamesInRule(rule, flow_), [&](const std::string& name) {
      return !IsEarly(name) && (flow_.Find(name) != nullptr || flow_.Declared(name) != nullptr);
    });
  }

  transform::Flow& flow_;
  Names early_;
  std::set<std::string> names_;
};

contract::Type TypeOf(const transform::Column& column) {
  if (column.guess) return *column.guess;
  return contract::lakelogic::ParseType(column.type).value_or(contract::Type());
}

}  // namespace

Names NamesInRule(const contract::Rule& rule, transform::Flow& flow) {
  Names names;
  for (const std::string& column : rule.columns) names.insert(AsciiLower(column));
  if (rule.kind != contract::RuleKind::kSql) return names;
  try {
    names.merge(
        flow.Parse(rules::FillPlaceholders(rule.sql.text, flow.asset().stored_name(), {"_"}))
            .names);
  } catch (const Error& error) {
    // The plan reports bad SQL when it binds the rule.
    if (error.code() != codes::kInvalidSql && error.code() != codes::kSqlRefused) throw;
  }
  return names;
}

StageAssets SplitAsset(const contract::Asset& asset, const std::vector<transform::Column>& early,
                       transform::Flow& flow) {
  StageAssets stages{.before = asset, .after = asset};
  RuleMover mover(early, flow);
  for (size_t i = 0; i < asset.fields.size(); ++i) {
    Field& field = stages.before.fields[i];
    KeepConstraints(field);
    if (mover.IsEarly(field.stored_name())) {
      field.rules = mover.Move(stages.after.fields[i].rules, field.stored_name());
    } else {
      field.required = false;
      field.nullable = true;
    }
  }
  stages.before.rules = mover.Move(stages.after.rules, asset.stored_name());
  stages.before.relationships.clear();
  return stages;
}

void AddRuleColumns(contract::Asset& asset, const std::vector<transform::Column>& columns,
                    const Names& secret, transform::Flow& flow) {
  Names named;
  for (const contract::Rule& rule : asset.rules) named.merge(NamesInRule(rule, flow));
  for (const Field& field : asset.fields) {
    for (const contract::Rule& rule : field.rules) named.merge(NamesInRule(rule, flow));
  }
  Diagnostics unused;
  for (const transform::Column& column : columns) {
    const std::string name = AsciiLower(column.name);
    if (!named.contains(name) || flow.Declared(name) != nullptr) continue;
    Field& field = asset.fields.emplace_back(Field{.name = column.name, .type = TypeOf(column)});
    if (secret.contains(name)) field.mask = contract::Mask::kRedact;
    contract::CompleteShape(field, unused);
  }
}

void MergeResults(std::vector<RuleResult>& results, std::vector<RuleResult> more) {
  for (RuleResult& result : more) {
    const auto earlier = std::ranges::find(results, result.name, &RuleResult::name);
    if (earlier == results.end()) {
      results.push_back(std::move(result));
    } else if (earlier->quarantines && result.quarantines) {
      const auto count = [](const RuleResult& each) {
        return ParseInt64(each.value.value_or("")).value_or(0);
      };
      result.value = std::to_string(count(*earlier) + count(result));
      if (earlier->status == Status::kFailed) {
        result.status = Status::kFailed;
        result.examples = earlier->examples;
      }
      if (result.expected.empty()) result.expected = earlier->expected;
      *earlier = std::move(result);
    } else if (earlier->status == Status::kSkipped) {
      *earlier = std::move(result);
    } else {
      result.name += "#post";
      results.push_back(std::move(result));
    }
  }
}

}  // namespace lakepact::pipeline
