#include "run/pass/column_lineage.h"

#include <algorithm>
#include <variant>

#include "check/transform/flow.h"
#include "support/base/text.h"
#include "support/sql/lineage.h"

namespace lakepact::pipeline {
namespace {

// The names that a query computes `name` from, through its own aliases too.
void CollectDerived(const std::string& name, const sql::Derivations& derivations,
                    std::set<std::string>& names) {
  const auto found = derivations.find(name);
  if (found == derivations.end()) return;
  for (const std::string& input : found->second) {
    if (names.insert(input).second) CollectDerived(input, derivations, names);
  }
}

// The columns that a step changes where they are.
std::vector<std::string> ChangedInPlace(const contract::step::Operation& operation) {
  if (const auto* const trim = std::get_if<contract::step::Trim>(&operation)) return trim->columns;
  if (const auto* const cased = std::get_if<contract::step::ChangeCase>(&operation))
    return cased->columns;
  std::vector<std::string> columns;
  if (const auto* const cast = std::get_if<contract::step::Cast>(&operation)) {
    for (const auto& [column, type] : cast->types) columns.push_back(column);
  }
  return columns;
}

ColumnLineage FromLink(const contract::step::Match& match, const std::string& column,
                       const ColumnLineage& key) {
  ColumnLineage lineage{.join_keys = key.columns,
                        .link_columns = {{AsciiLower(match.link), column}}};
  lineage.join_keys.insert_range(key.join_keys);
  return lineage;
}

// Whether the step makes `output` of several rows.
bool Aggregates(const contract::step::Operation& operation, const std::string& output) {
  const auto is_output = [&](const std::string& key) { return EqualsIgnoreAsciiCase(key, output); };
  if (const auto* const rollup = std::get_if<contract::step::Rollup>(&operation))
    return std::ranges::none_of(rollup->group_by, is_output);
  const auto* const pivot = std::get_if<contract::step::Pivot>(&operation);
  return pivot != nullptr && std::ranges::none_of(pivot->group_by, is_output);
}

}  // namespace

void ColumnLineage::Merge(const ColumnLineage& other) {
  columns.insert_range(other.columns);
  join_keys.insert_range(other.join_keys);
  link_columns.insert_range(other.link_columns);
  is_rewritten = is_rewritten || other.is_rewritten;
  is_aggregated = is_aggregated || other.is_aggregated;
}

void LineageTracer::Note(const contract::Transformation& step, const Made& made,
                         const std::set<std::string>& before, transform::Flow& flow) {
  const contract::step::Operation& operation = step.operation;
  Columns next;
  if (const auto* const query = std::get_if<contract::step::Sql>(&operation)) {
    next = OfQuery(query->query, made, before, flow);
  } else if (const auto* const lookup = std::get_if<contract::step::Lookup>(&operation)) {
    next[lookup->output] = FromLink(lookup->match, lookup->link_column, Of(lookup->match.column));
  } else if (const auto* const join = std::get_if<contract::step::Join>(&operation)) {
    for (const std::string& name : join->link_columns)
      next[join->prefix + name] = FromLink(join->match, name, Of(join->match.column));
  } else {
    const bool renames = std::holds_alternative<contract::step::Rename>(operation);
    for (const auto& [output, inputs] : made) {
      ColumnLineage& lineage = next[output];
      lineage = {.is_rewritten = !renames, .is_aggregated = Aggregates(operation, output)};
      for (const std::string& input : inputs) lineage.Merge(Of(input));
    }
    for (const std::string& name : ChangedInPlace(operation)) {
      next[name] = Of(name);
      next[name].is_rewritten = true;
    }
  }
  for (auto& [name, lineage] : next) columns_[AsciiLower(name)] = std::move(lineage);
}

// Where the parse tree cannot tell, each result may come from every column that the query names.
LineageTracer::Columns LineageTracer::OfQuery(const std::string& query, const Made& made,
                                              const std::set<std::string>& before,
                                              transform::Flow& flow) const {
  const sql::RestrictedSql parsed = flow.Parse(query);
  const auto derivations = sql::FindDerivations(flow.connection(), parsed.text);
  Columns next;
  for (const auto& [output, inputs] : made) {
    std::set<std::string> names;
    if (derivations) {
      CollectDerived(AsciiLower(output), *derivations, names);
      if (!derivations->contains(AsciiLower(output))) names = {AsciiLower(output)};
    } else {
      names = parsed.names;
      names.insert_range(inputs);
    }
    ColumnLineage& lineage = next[output];
    // The tree does not say whether `a AS a` is more than a copy, but a star makes only copies.
    lineage.is_rewritten = !derivations || derivations->contains(AsciiLower(output));
    for (const std::string& name : names) {
      if (before.contains(name)) lineage.Merge(Of(name));
      for (const auto& [link, columns] : flow.provenances()) {
        if (parsed.tables.contains(link) && columns.contains(name) && !before.contains(name))
          lineage.link_columns.emplace(link, name);
      }
    }
  }
  return next;
}

ColumnLineage LineageTracer::Of(const std::string& column) const {
  const auto found = columns_.find(AsciiLower(column));
  return found != columns_.end() ? found->second : ColumnLineage{.columns = {AsciiLower(column)}};
}

}  // namespace lakepact::pipeline
