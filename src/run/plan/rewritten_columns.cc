#include "run/plan/rewritten_columns.h"

#include <fmt/format.h>
#include <algorithm>
#include <type_traits>
#include <variant>

#include "check/rules/read_columns.h"
#include "check/transform/steps.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

namespace step = contract::step;

// Whether the query reads `column`, and also gives that name to a result.
bool QueryRewrites(const std::string& query, const std::string& column) {
  std::string words = AsciiLower(query);
  std::erase(words, '"');
  std::ranges::replace(words, '\n', ' ');
  const std::string alias = "as " + AsciiLower(column);
  if (!rules::Mentions(words, alias)) return false;
  return rules::Mentions(words.erase(words.rfind(alias), alias.size()), column);
}

template <typename Step>
bool StepRewrites(const Step& operation, const std::string& column) {
  const auto is_it = [&](const std::string& name) { return EqualsIgnoreAsciiCase(name, column); };
  if constexpr (std::is_same_v<Step, step::Sql>) {
    return QueryRewrites(operation.query, column);
  } else if constexpr (std::is_same_v<Step, step::Derive>) {
    return is_it(operation.output) && rules::Mentions(operation.expression, column);
  } else if constexpr (std::is_same_v<Step, step::Rollup>) {
    return std::ranges::any_of(operation.aggregations, [&](const auto& each) {
      return is_it(each.first) && rules::Mentions(each.second, column);
    });
  } else if constexpr (std::is_same_v<Step, step::Trim> || std::is_same_v<Step, step::ChangeCase>) {
    return std::ranges::any_of(operation.columns, is_it);
  } else if constexpr (std::is_same_v<Step, step::Coalesce>) {
    return is_it(operation.output) && std::ranges::any_of(operation.inputs, is_it);
  } else if constexpr (std::is_same_v<Step, step::Lookup>) {
    return is_it(operation.output) && is_it(operation.match.column);
  } else if constexpr (requires { operation.input + operation.output; }) {
    return is_it(operation.output) && is_it(operation.input);
  } else {
    return false;
  }
}

template <typename Step>
bool StepNames(const Step& operation, std::string_view column) {
  const auto is_it = [&](const std::string& name) { return EqualsIgnoreAsciiCase(name, column); };
  bool names = false;
  if constexpr (std::is_same_v<Step, step::Rename>) {
    for (const auto& [from, to] : operation.names) names = names || is_it(from) || is_it(to);
  }
  if constexpr (std::is_same_v<Step, step::Sql>) names = rules::Mentions(operation.query, column);
  if constexpr (std::is_same_v<Step, step::Derive>) {
    names = rules::Mentions(operation.expression, column);
  }
  if constexpr (std::is_same_v<Step, step::Coalesce>) {
    names = std::ranges::any_of(operation.inputs, is_it);
  }
  if constexpr (requires { operation.input.size(); }) names = names || is_it(operation.input);
  if constexpr (requires { operation.output.size(); }) names = names || is_it(operation.output);
  return names;
}

void SkipRulesOf(const std::string& column, bool owns_them, std::vector<contract::Rule>& rules) {
  for (contract::Rule& rule : rules) {
    if (!rule.native || rule.native->on_dataset || rule.native->phase == contract::Phase::kPost)
      continue;
    if (!owns_them && !std::ranges::contains(rule.columns, column) &&
        !rules::Mentions(rule.sql.text, column)) {
      continue;
    }
    rule.kind = contract::RuleKind::kNotRunnable;
    rule.skip_reason = fmt::format("it judges \"{}\" before a transformation changes that", column);
  }
}

}  // namespace

void SkipRulesOfRewrittenColumns(contract::Asset& asset) {
  const transform::Phases phases = transform::SplitPhases(asset.execution.transformations);
  for (const contract::Field& field : asset.fields) {
    const std::string& column = field.stored_name();
    const auto rewrites = [&](const contract::Transformation* each) {
      return std::visit([&](const auto& operation) { return StepRewrites(operation, column); },
                        each->operation);
    };
    if (std::ranges::none_of(phases.post, rewrites)) continue;
    SkipRulesOf(column, /*owns_them=*/false, asset.rules);
    for (contract::Field& owner : asset.fields) SkipRulesOf(column, &owner == &field, owner.rules);
  }
}

bool StepsName(const contract::Asset& asset, std::string_view column) {
  return std::ranges::any_of(asset.execution.transformations, [&](const auto& each) {
    return std::visit([&](const auto& operation) { return StepNames(operation, column); },
                      each.operation);
  });
}

}  // namespace lakepact::app
