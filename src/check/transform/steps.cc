#include "check/transform/steps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>

#include "check/transform/change_column.h"
#include "check/transform/decimal_points.h"
#include "check/transform/step_kinds.h"
#include "support/base/text.h"
#include "support/sql/batch_query.h"
#include "support/sql/lineage.h"

namespace lakepact::transform {
namespace {

using sql::kPosition;
using sql::QuoteIdentifier;

// For a row that comes from no one record.
constexpr std::string_view kNoPosition = "CAST(0 AS BIGINT)";

std::string OrNoPosition(std::string_view position) {
  return fmt::format("coalesce({}, {})", position, kNoPosition);
}

// The names that the value called `name` may be computed from, and itself.
void Trace(const std::string& name, const sql::Derivations& derivations, Names& names) {
  if (!names.insert(name).second) return;
  const auto found = derivations.find(name);
  if (found == derivations.end()) return;
  for (const std::string& input : found->second) Trace(input, derivations, names);
}

void Bind(const step::Sql& query, Flow& flow) {
  const sql::RestrictedSql parsed = flow.Parse(query.query);
  if (!parsed.is_query) {
    throw Error(codes::kInvalidSql, "its SQL must be a SELECT",
                "use derive or filter for an expression");
  }
  flow.TypeFor(parsed, [&](const std::string&) { return fmt::format("FROM ({})", parsed.text); });
  sql::Connection& connection = flow.connection();
  // As a subquery it would rename the second of two columns with one name.
  for (const std::string& name : flow.own_names()) {
    connection.Execute(fmt::format("CREATE TEMP VIEW {} AS SELECT * EXCLUDE ({}) FROM {}",
                                   QuoteIdentifier(name), kPosition, flow.view()));
  }
  const std::vector<Described> outputs = Describe(connection, parsed.text);
  const auto carried =
      sql::CarryPosition(connection, parsed.text, outputs.size(), flow.own_names(), flow.view());
  const bool traced = carried && Binds(connection, *carried) &&
                      Describe(connection, *carried).size() == outputs.size() + 1;
  for (const std::string& name : flow.own_names()) {
    connection.Execute("DROP VIEW " + QuoteIdentifier(name));
  }

  // A total without GROUP BY cannot be traced.
  flow.NoteReach(traced ? sql::FindReach(connection, parsed.text, flow.own_names())
                        : sql::Reach::kOtherRows);

  const auto derivations = sql::FindDerivations(connection, parsed.text);
  std::vector<Column> columns;
  const std::vector<Provenance> provenances = TraceQuery(
      connection, parsed.text, {std::from_range, std::views::transform(outputs, &Described::name)},
      flow.provenances());
  for (const auto& [output, provenance] : std::views::zip(outputs, provenances)) {
    const std::string name = AsciiLower(output.name);
    const bool is_copied = derivations && !derivations->contains(name);
    Column& column = columns.emplace_back(output.name, fmt::format("#{}", columns.size() + 1));
    column.provenance = provenance;
    Names inputs = derivations ? Names() : parsed.names;
    if (derivations) Trace(name, *derivations, inputs);
    for (const Column& input : flow.columns()) {
      const bool named = inputs.contains(AsciiLower(input.name));
      if (named || (!derivations && parsed.has_wildcard)) Inherit(column.origins, input);
      if (named && is_copied) {
        column.guess = input.guess;
        column.judged = input.judged;
      }
    }
  }
  flow.Then(std::move(columns),
            {.counted = true,
             .position = traced ? OrNoPosition(fmt::format("#{}", outputs.size() + 1))
                                : std::string(kNoPosition),
             .from = fmt::format("({})", traced ? *carried : parsed.text)});
}

// Files may differ in which of the two names they use, or have neither.
void Bind(const step::Rename& rename, Flow& flow) {
  std::vector<Column> columns = flow.columns();
  std::vector<Column> renamed;
  for (const auto& [from, to] : rename.names) {
    const Column* const column = flow.Find(from);
    if (column == nullptr) continue;
    flow.Use(from);
    flow.Use(to);
    std::erase_if(columns, [&](const Column& each) { return each.name == column->name; });
    renamed.push_back(*column);
    renamed.back().name = to;
    renamed.back().judged = false;
  }
  for (Column& column : renamed) {
    for (const Column& other : columns) {
      if (!EqualsIgnoreAsciiCase(other.name, column.name)) continue;
      const bool alike = other.type == column.type && other.type != kText;
      if (!alike) column = Alternative(column, column.name, flow);
      const Column second = alike ? other : Alternative(other, column.name, flow);
      column.sql = fmt::format("coalesce({}, {})", column.sql, second.sql);
      column.guess.reset();
      Inherit(column, second);
    }
    columns.push_back(column);
  }
  flow.Then(std::move(columns), {});
}

void Bind(const step::Select& select, Flow& flow) {
  std::vector<Column> columns;
  for (const std::string& name : select.columns) columns.push_back(flow.Need(name));
  if (const Column* const change = flow.Find(kChangeColumn)) columns.push_back(*change);
  flow.Then(std::move(columns), {});
}

void Bind(const step::Drop& drop, Flow& flow) {
  std::vector<Column> columns = flow.columns();
  for (const std::string& name : drop.columns) {
    const Column* const column = flow.Find(name);
    if (column == nullptr) continue;
    std::erase_if(columns, [&](const Column& each) { return each.name == column->name; });
  }
  flow.Then(std::move(columns), {});
}

// The operation column under the name that it has so far, or null.
const Column* FindOperation(const Flow& flow) {
  std::string name = flow.options().op_column;
  for (const auto& each : std::views::reverse(flow.asset().execution.transformations)) {
    const auto* const rename = std::get_if<step::Rename>(&each.operation);
    if (rename == nullptr) continue;
    for (const auto& [from, to] : rename->names) {
      if (flow.Find(name) == nullptr && EqualsIgnoreAsciiCase(to, name)) name = from;
    }
  }
  return name.empty() ? nullptr : flow.Find(name);
}

// SQL that is true for a row that deletes its key, and false for any other.
std::string IsDelete(const Flow& flow) {
  const Column* const operation = FindOperation(flow);
  if (operation == nullptr) return "false";
  std::string words = "'d', '-d', '-u', 'delete'";
  for (const std::string& word : flow.options().delete_values)
    words += ", " + QuoteText(AsciiLower(word));
  return fmt::format("coalesce(lower(trim({})) IN ({}), false)",
                     AsText(operation->sql, operation->type), words);
}

// A record that a filter cannot judge may be a change to a stored row that passes it.
void SetAsideUndecided(const step::Filter& filter, const std::string& keeps, Flow& flow) {
  if (!flow.options().record_lacks) return;
  Names columns = flow.Parse(filter.predicate).names;
  std::erase_if(columns, [&](const std::string& name) { return flow.Find(name) == nullptr; });
  const std::string name = flow.view() + "_lacks";
  flow.connection().AddTextFunction(
      name, [lacks = flow.options().record_lacks(columns)](std::string_view position) {
        return std::string(lacks(ParseInt64(position).value_or(0)) ? "yes" : "no");
      });
  flow.SetAside({flow.asset().stored_name() + ".filter.inputs",
                 "a record that has the columns which the filter reads"},
                fmt::format("CASE WHEN {} IS NULL THEN {}({}::VARCHAR) = 'yes' ELSE false END",
                            keeps, name, kPosition));
}

// A delete has no values to judge, so it passes, unless the filter is about the operation itself.
void Bind(const step::Filter& filter, Flow& flow) {
  std::string keeps =
      fmt::format("CAST({} AS BOOLEAN)", BindExpression(filter.predicate, flow).sql);
  const Column* const operation = FindOperation(flow);
  if (operation != nullptr &&
      !flow.Parse(filter.predicate).names.contains(AsciiLower(operation->name))) {
    keeps = fmt::format("(CASE WHEN {} THEN true ELSE {} END)", IsDelete(flow), keeps);
  }
  GuardErrors(keeps, flow.asset().stored_name() + ".filter", flow);
  const bool has_window =
      !Binds(flow.connection(),
             flow.Over(flow.view(), fmt::format("FROM {} AS source WHERE {}", flow.view(), keeps)));
  if (!has_window) SetAsideUndecided(filter, keeps, flow);
  std::vector<Column> changed;
  if (const Column* const change = flow.Find(kChangeColumn);
      change != nullptr && change == FindOperation(flow) && change->type == kText) {
    const std::string is_upsert = fmt::format("{} = '{}'", change->sql, kFilterUpsert);
    changed.emplace_back(*change).sql =
        fmt::format("CASE WHEN {} AND {} IS NOT TRUE THEN '{}' ELSE {} END", is_upsert, keeps,
                    kFilterDelete, change->sql);
    keeps = fmt::format("({} OR {})", is_upsert, keeps);
  }
  flow.Set(changed, {.tail = (has_window ? "QUALIFY " : "WHERE ") + keeps, .counted = true});
}

// Among equals, a descending order keeps the last record and an ascending one the first.
void Bind(const step::Deduplicate& deduplicate, Flow& flow) {
  flow.NoteReach(sql::Reach::kOtherRows);
  const std::string_view direction = deduplicate.descending ? "DESC" : "ASC";
  std::vector<std::string> key;
  for (const std::string& name : deduplicate.key) key.push_back(flow.Typed(name).sql);
  std::string order;
  std::string unsorted = "false";
  for (const std::string& name : deduplicate.sort_by) {
    const Column column = flow.Typed(name);
    unsorted += fmt::format(" OR {} IS NULL", column.sql);
    if (column.type == kText && std::ranges::contains(flow.options().spelled_columns, name)) {
      order += fmt::format(
          "TRY_CAST({0} AS DECIMAL(38, 9)) {1} NULLS LAST, "
          "TRY_CAST({0} AS TIMESTAMPTZ) {1} NULLS LAST, ",
          column.sql, direction);
    }
    order += fmt::format("{} {} NULLS LAST, ", column.sql, direction);
  }
  const std::string blank = fmt::format("{} IS NULL", fmt::join(key, " IS NULL OR "));
  const bool required = std::ranges::all_of(deduplicate.key, [&](const std::string& name) {
    const contract::Field* const field = flow.Declared(name);
    return field != nullptr && !field->nullable;
  });
  if (!deduplicate.keep_null_keys && !required) {
    flow.SetAside({fmt::format("{}_required_for_dedup", fmt::join(deduplicate.key, "__")),
                   "a key without null"},
                  blank);
  }
  // A delete without a value to sort by has no place among the rows, so the merge settles it.
  const std::string passes = fmt::format("{} OR ({} AND ({}))", blank, IsDelete(flow), unsorted);
  flow.Set({}, {.tail = fmt::format(
                    "QUALIFY {} OR row_number() OVER (PARTITION BY {} ORDER BY {}{} {}) = 1",
                    passes, fmt::join(key, ", "), order, kPosition, direction),
                .counted = true});
}

std::string InLink(std::string_view name) { return "link." + QuoteIdentifier(name); }

Column ColumnOfLink(const step::Match& match, const std::string& name, Flow& flow) {
  const std::string query =
      fmt::format("SELECT {} FROM {}", QuoteIdentifier(name), QuoteIdentifier(match.link));
  const Described column = Describe(flow.connection(), query)[0];
  Column found{.name = name, .sql = InLink(name), .type = column.type};
  const auto link = flow.provenances().find(AsciiLower(match.link));
  if (link != flow.provenances().end() && link->second.contains(AsciiLower(name))) {
    found.provenance = link->second.at(AsciiLower(name));
  }
  return found;
}

// What the rows and the link are matched by.
struct JoinKeys {
  std::string left;
  std::string right;
};

// SQL would compare text with a number by rounding it, or fail on it.
JoinKeys KeysOf(const step::Match& match, Flow& flow) {
  const Column ours = flow.Typed(match.column);
  const Column theirs = ColumnOfLink(match, match.link_key, flow);
  JoinKeys keys{ours.sql, theirs.sql};
  const contract::Field* const field = flow.Declared(ours.name);
  if (theirs.type == kText && ours.type != kText && field != nullptr) {
    keys.right = flow.Read(theirs, *field).value;
  } else if (theirs.type == kText || ours.type == kText) {
    keys = {Text(ours), Text(theirs)};
  }
  return keys;
}

std::string JoinClause(const step::Match& match, std::string_view kind, Flow& flow) {
  const JoinKeys keys = KeysOf(match, flow);
  return fmt::format("{} JOIN {} AS link ON {} = {}", kind, QuoteIdentifier(match.link), keys.left,
                     keys.right);
}

Column FromLink(const step::Match& match, const std::string& name, std::string output,
                const Node& fallback, Flow& flow) {
  Column column = ColumnOfLink(match, name, flow);
  if (fallback.has_value() && (column.type == kText || fallback.kind() == Node::Kind::kString)) {
    const Column otherwise = Alternative(Constant(fallback), output, flow);
    column = Alternative(column, output, flow);
    column.sql = fmt::format("coalesce({}, {})", column.sql, otherwise.sql);
    Inherit(column, otherwise);
  } else if (fallback.has_value()) {
    column.sql = fmt::format("coalesce({}, {})", column.sql, Literal(fallback));
  }
  column.name = std::move(output);
  if (EqualsIgnoreAsciiCase(name, match.link_key)) column.origins = flow.Need(match.column).origins;
  column.origins.insert(AsciiLower(match.link + "." + name));
  return column;
}

// Defines a function that takes a row's position, and fails. It quotes no key, which may be masked.
std::string AddAmbiguityError(const step::Lookup& lookup, Flow& flow) {
  std::string name = flow.view() + "_is_ambiguous";
  flow.connection().AddTextFunction(name, [lookup](std::string_view position) -> std::string {
    throw Error(codes::kQueryFailed,
                fmt::format("the link \"{}\" gives different values of \"{}\" for the \"{}\" of "
                            "record {}",
                            lookup.match.link, lookup.link_column, lookup.match.column,
                            ParseInt64(position).value_or(0) % (int64_t{1} << kInputShift)),
                "leave one row for each key with the link's filter or query, or use join to get a "
                "row for each value");
  });
  return name;
}

// The link is cut down to one row for each key, so that a lookup adds no row.
void Bind(const step::Lookup& lookup, Flow& flow) {
  const JoinKeys keys = KeysOf(lookup.match, flow);
  const Column output =
      FromLink(lookup.match, lookup.link_column, lookup.output, lookup.fallback, flow);
  const std::string values = fmt::format(
      "SELECT {0} AS _lakepact_key, min({1}) AS {2}, "
      "min({1}) IS DISTINCT FROM max({1}) OR count({1}) NOT IN (0, count(*)) AS _lakepact_differ "
      "FROM {3} AS link GROUP BY 1",
      keys.right, InLink(lookup.link_column), QuoteIdentifier(lookup.link_column),
      QuoteIdentifier(lookup.match.link));
  const std::string tail = fmt::format(
      "LEFT JOIN ({}) AS link ON {} = link._lakepact_key "
      "WHERE CASE WHEN link._lakepact_differ THEN {}(source.{}::VARCHAR) = '' ELSE true END",
      values, keys.left, AddAmbiguityError(lookup, flow), kPosition);
  flow.Set({output}, {.tail = tail, .counted = true});
}

void Bind(const step::Join& join, Flow& flow) {
  const std::string tail = JoinClause(
      join.match, std::array{"LEFT", "INNER", "RIGHT", "FULL"}[static_cast<size_t>(join.kind)],
      flow);
  std::vector<Column> columns;
  for (const std::string& name : join.link_columns) {
    const auto fallback =
        std::ranges::find(join.fallbacks, name, &step::Pairs<Node>::value_type::first);
    columns.push_back(FromLink(join.match, name, join.prefix + name,
                               fallback == join.fallbacks.end() ? Node() : fallback->second, flow));
  }
  const bool keeps_unmatched_links =
      join.kind == step::Join::Kind::kRight || join.kind == step::Join::Kind::kFull;
  flow.NoteReach(keeps_unmatched_links ? sql::Reach::kOtherRows : sql::Reach::kManyRows);
  flow.Set(columns, {.tail = tail, .counted = true, .position = OrNoPosition(kPosition)});
}

// A row with no elements stays, with a null.
void Bind(const step::Explode& explode, Flow& flow) {
  flow.NoteReach(sql::Reach::kManyRows);
  const Column input = flow.Need(explode.input);
  std::string list = input.sql;
  Provenance provenance = input.provenance;
  if (!input.type.ends_with(']')) {
    const std::string json = fmt::format("nullif(trim({}), '')", Text(input));
    flow.SetAside(
        {explode.output + ".explode", "an array"},
        fmt::format("{0} IS NOT NULL AND NOT (json_valid({0}) AND starts_with({0}, '['))", json));
    list = fmt::format("json_extract_string({}, '$[*]')", json);
    provenance.of_json = true;
    provenance.link_columns.clear();
    if (provenance.has_input_strings() && TakesDecimalComma(explode.output, flow)) {
      list = fmt::format("list_transform(json_extract({}, '$[*]'), lambda item: {})", json,
                         WithCommaIfNumber("item", "json_extract_string(item, '$')"));
      provenance = {.of_input = true};
    }
  }
  flow.Set({{.name = explode.output,
             .sql = fmt::format("unnest(CASE WHEN len({0}) > 0 THEN {0} ELSE [NULL] END)", list),
             .origins = input.origins,
             .provenance = std::move(provenance)}},
           {.counted = true});
}

std::string Interval(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const int64_t count = ParseInt64(text.substr(0, digits)).value_or(0);
  const std::string unit = AsciiLower(Trim(text.substr(digits)));
  for (const std::string_view spellings :
       {"day d days", "week w weeks", "month mo months", "year y years"}) {
    const std::vector<std::string_view> words = Split(spellings, ' ');
    if (count > 0 && std::ranges::contains(words, unit)) {
      return fmt::format("INTERVAL '{} {}'", count, words.front());
    }
  }
  throw Error(codes::kInvalidSql, fmt::format("\"{}\" is not an interval of dates", text),
              "write it like 1d, 2w, 1mo or 1y");
}

// As in LakeLogic, no range goes beyond today.
void Bind(const step::DateRangeExplode& range, Flow& flow) {
  flow.NoteReach(sql::Reach::kManyRows);
  const std::string rule = range.output + ".date_range_explode";
  const std::string start = Moment(range.start, rule, flow);
  const std::string end = range.end.empty() ? "NULL" : Moment(range.end, rule, flow);
  const std::string series = fmt::format(
      "CAST(unnest(generate_series(CAST({} AS DATE), least(CAST({} AS DATE), current_date), {})) "
      "AS DATE)",
      start, end, Interval(range.interval));
  // Parsing adds the check that a series fits in memory.
  Column dates{.name = range.output,
               .sql = flow.Parse(series).text,
               .origins = flow.Need(range.start).origins};
  if (!range.end.empty()) Inherit(dates.origins, flow.Need(range.end));
  flow.Set({dates}, {.counted = true});
}

// Continues with a row for each group, which takes the position of its first record.
void Group(const step::Columns& keys, const std::vector<Column>& measures, Flow& flow) {
  flow.NoteReach(sql::Reach::kOtherRows);
  std::vector<Column> columns;
  std::string tail;
  for (const std::string& name : keys) {
    columns.push_back(flow.Typed(name));
    tail += (tail.empty() ? "GROUP BY " : ", ") + columns.back().sql;
  }
  columns.append_range(measures);
  flow.Then(
      std::move(columns),
      {.tail = tail, .counted = true, .position = OrNoPosition(fmt::format("min({})", kPosition))});
}

void Bind(const step::Rollup& rollup, Flow& flow) {
  std::vector<Column> measures;
  for (const auto& [name, text] : rollup.aggregations) {
    Expression value = BindExpression(text, flow);
    measures.push_back({.name = name,
                        .sql = value.sql,
                        .origins = std::move(value.origins),
                        .provenance = std::move(value.provenance)});
  }
  Expression key;
  if (!rollup.key_expression.empty()) {
    key = BindExpression(rollup.key_expression, flow);
  } else if (!rollup.keys.empty()) {
    for (const std::string& name : rollup.keys) {
      const Column column = flow.Typed(name);
      key.sql += (key.sql.empty() ? "" : ", ") + column.sql;
      Inherit(key.origins, column);
      key.provenance.Merge(column.provenance);
    }
    if (rollup.keys.size() > 1) key.sql = fmt::format("concat_ws('||', {})", key.sql);
  }
  if (!key.sql.empty()) {
    const std::string argument = (rollup.distinct ? "DISTINCT " : "") + key.sql;
    if (flow.Declared(rollup.keys_output) != nullptr) {
      measures.push_back({.name = rollup.keys_output,
                          .sql = fmt::format("list_sort(list({}))", argument),
                          .origins = key.origins,
                          .provenance = key.provenance});
    }
    measures.push_back({.name = rollup.count_output, .sql = fmt::format("count({})", argument)});
  }
  Group(rollup.group_by, measures, flow);
}

std::string AliasOf(const std::string& name, const step::Pairs<std::string>& aliases) {
  const auto found = std::ranges::find(aliases, name, &step::Pairs<std::string>::value_type::first);
  return found == aliases.end() ? name : found->second;
}

std::string Aggregate(std::string_view function, const std::string& value) {
  static constexpr std::string_view kFunctions[] = {
      "first", "last", "any_value", "count",          "sum",           "avg",
      "mean",  "min",  "max",       "count_distinct", "distinct_count"};
  const std::string name = AsciiLower(Trim(function));
  if (!std::ranges::contains(kFunctions, name)) {
    throw Error(codes::kInvalidSql, fmt::format("\"{}\" is not an aggregation", function),
                SuggestOneOf(name, kFunctions));
  }
  if (name.contains("distinct")) return fmt::format("count(DISTINCT {})", value);
  if (name == "first" || name == "any_value")
    return fmt::format("arg_min({}, {})", value, kPosition);
  if (name == "last") return fmt::format("arg_max({}, {})", value, kPosition);
  return fmt::format("{}({})", name, value);
}

std::string PivotName(const step::Pivot& pivot, const std::string& measure,
                      const std::string& value) {
  const std::string alias = AliasOf(value, pivot.aliases);
  if (pivot.name_template.empty()) return measure + pivot.separator + alias;
  try {
    return fmt::format(fmt::runtime(pivot.name_template), fmt::arg("value_col", measure),
                       fmt::arg("pivot_value", value), fmt::arg("pivot_alias", alias));
  } catch (const fmt::format_error&) {
    throw Error(codes::kInvalidSql, "its name_template cannot be filled in",
                "use {value_col}, {pivot_value} and {pivot_alias}");
  }
}

void Bind(const step::Pivot& pivot, Flow& flow) {
  const Column names = flow.Typed(pivot.name_column);
  std::vector<Column> measures;
  for (const auto& [name, function] : pivot.measures) {
    const Column input = flow.Typed(name);
    for (const Node& value : pivot.values) {
      const bool as_text = names.type == kText || value.kind() == Node::Kind::kString;
      const std::string picked =
          fmt::format("CASE WHEN {} = {} THEN {} END", as_text ? Text(names) : names.sql,
                      as_text ? TextLiteral(value) : Literal(value), input.sql);
      measures.push_back({.name = PivotName(pivot, name, value.text()),
                          .sql = fmt::format("coalesce({}, {})", Aggregate(function, picked),
                                             Literal(pivot.fallback)),
                          .origins = input.origins,
                          .provenance = input.provenance});
      measures.back().provenance.Merge(OfLiteral(pivot.fallback));
    }
  }
  Group(pivot.group_by, measures, flow);
}

void Bind(const step::Unpivot& unpivot, Flow& flow) {
  flow.NoteReach(sql::Reach::kManyRows);
  std::vector<Column> inputs;
  for (const std::string& name : unpivot.inputs) inputs.push_back(flow.Typed(name));
  const bool alike =
      std::ranges::count(inputs, inputs.front().type, &Column::type) == std::ssize(inputs) &&
      inputs.front().type != kText;
  std::vector<std::string> names;
  std::vector<std::string> values;
  Column value{.name = unpivot.value_output};
  for (size_t i = 0; i < inputs.size(); ++i) {
    names.push_back(QuoteText(AliasOf(unpivot.inputs[i], unpivot.aliases)));
    const Column input = alike ? inputs[i] : Alternative(inputs[i], value.name, flow);
    values.push_back(input.sql);
    Inherit(value, input);
  }
  std::vector<Column> columns;
  for (const std::string& name : unpivot.keep) columns.push_back(flow.Need(name));
  columns.push_back({.name = unpivot.name_output,
                     .sql = fmt::format("[{}][pick._lakepact_index]", fmt::join(names, ", "))});
  value.sql = fmt::format("[{}][pick._lakepact_index]", fmt::join(values, ", "));
  columns.push_back(value);
  flow.Then(
      std::move(columns),
      {.tail = fmt::format(
           "CROSS JOIN generate_series(1, {}) AS pick(_lakepact_index) WHERE {} OR {} IS NOT NULL",
           inputs.size(), unpivot.include_nulls, value.sql),
       .counted = true});
}

}  // namespace

void BindStep(const contract::Transformation& step, Flow& flow) {
  flow.Begin(fmt::format("the transformation \"{}\" at {}", step.keyword, step.origin.path));
  std::visit([&](const auto& kind) { Bind(kind, flow); }, step.operation);
}

}  // namespace lakepact::transform
