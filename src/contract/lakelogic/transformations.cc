#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "contract/lakelogic/parts.h"
#include "support/base/text.h"

namespace lakepact::contract::lakelogic {
namespace {

using step::Operation;

// The mapping under an operation's keyword.
struct Body {
  const Node& node;
  const Execution& execution;
  Context& context;

  std::string Needed(std::string_view keys) const { return context.Needed(node, keys); }
  std::string Text(std::string_view key, std::string_view fallback = {}) const {
    return context.TextOr(node[key], fallback);
  }
  step::Columns Columns(std::string_view keys) const { return context.Columns(Any(node, keys)); }
  step::Columns NeededColumns(std::string_view keys) const {
    const Node& list = context.RequireAny(node, keys);
    if (list.is_sequence() && list.items().empty()) {
      context.Fail(list, codes::kInvalidValue, "the list is empty", "name at least one column");
    }
    return context.Columns(list);
  }
  Node Value(std::string_view keys) const { return context.Value(Any(node, keys)); }
  std::string Output() const { return Text("output", node["field"].text()); }
  step::Match Match() const {
    return {.link = context.LinkName(context.Require(node, "reference"), execution),
            .column = Needed("on"),
            .link_key = Needed("key")};
  }
};

// Either `mappings`, or `from` and `to`, or the old and new names directly.
Operation ReadRename(const Body& body) {
  const Node& node = body.node;
  if (!Any(node, "mappings from to").has_value()) return step::Rename{body.context.TextPairs(node)};
  body.context.Open(node, "mappings from to");
  step::Rename rename{body.context.TextPairs(node["mappings"])};
  if (Any(node, "from to").has_value()) {
    rename.names.emplace_back(body.Needed("from"), body.Needed("to"));
  }
  return rename;
}

Operation ReadDerive(const Body& body) {
  return step::Derive{.output = body.Needed("field"),
                      .expression = body.Text("sql_duckdb", body.Needed("sql sql_duckdb")),
                      .spark_dialect = !body.node["sql_duckdb"].has_value()};
}

Operation ReadFilter(const Body& body) { return step::Filter{body.Needed("sql")}; }

Operation ReadDeduplicate(const Body& body) {
  return step::Deduplicate{
      .key = body.NeededColumns("on by"),
      .sort_by = body.NeededColumns("sort_by"),
      .descending = body.context.Word(body.node["order"], "desc asc", "an order") == 0,
      .keep_null_keys =
          body.context.Word(body.node["blank_keys"], "quarantine keep", "a policy") == 1};
}

Operation ReadLatest(const Body& body) {
  return step::Deduplicate{.key = body.NeededColumns("key_columns"),
                           .sort_by = {body.Needed("timestamp_column")}};
}

Operation ReadSelect(const Body& body) { return step::Select{body.NeededColumns("columns")}; }

Operation ReadDrop(const Body& body) { return step::Drop{body.NeededColumns("columns")}; }

Operation ReadCast(const Body& body) {
  const Node& columns = body.context.Require(body.node, "columns");
  for (const NodeEntry& entry : columns.entries()) ReadType(entry.value, body.context);
  return step::Cast{body.context.TextPairs(columns)};
}

Operation ReadTrim(const Body& body) {
  return step::Trim{.columns = body.NeededColumns("fields"),
                    .side = static_cast<step::Trim::Side>(
                        body.context.Word(body.node["side"], "both left right", "a side"))};
}

template <bool kUpper>
Operation ReadCase(const Body& body) {
  return step::ChangeCase{.columns = body.NeededColumns("fields"), .upper = kUpper};
}

Operation ReadCoalesce(const Body& body) {
  const std::string field = body.Needed("field");
  step::Columns inputs = body.Columns("sources");
  if (inputs.empty()) inputs = {field};
  return step::Coalesce{std::move(inputs), body.Output(), body.Value("default")};
}

Operation ReadMapValues(const Body& body) {
  return step::MapValues{
      .input = body.Needed("field"),
      .output = body.Output(),
      .mapping = body.context.ValuePairs(body.context.Require(body.node, "mapping")),
      .fallback = body.Value("default")};
}

Operation ReadLookup(const Body& body) {
  return step::Lookup{.match = body.Match(),
                      .link_column = body.Needed("value"),
                      .output = body.Needed("field"),
                      .fallback = body.Value("default_value default")};
}

Operation ReadJoin(const Body& body) {
  return step::Join{.match = body.Match(),
                    .kind = static_cast<step::Join::Kind>(body.context.Word(
                        body.node["type"], "left inner right full", "a kind of join")),
                    .link_columns = body.NeededColumns("fields"),
                    .prefix = body.Text("prefix"),
                    .fallbacks = body.context.ValuePairs(body.node["defaults"])};
}

Operation ReadSplit(const Body& body) {
  return step::Split{body.Needed("field"), body.Output(), body.Text("delimiter", ",")};
}

Operation ReadExplode(const Body& body) {
  return step::Explode{body.Needed("field"), body.Output()};
}

Operation ReadJsonExtract(const Body& body) {
  ReadType(body.node["cast"], body.context);
  return step::JsonExtract{.input = body.Needed("source"),
                           .output = body.Needed("field"),
                           .path = body.Needed("path"),
                           .type = body.Text("cast")};
}

Operation ReadBucket(const Body& body) {
  Context& context = body.context;
  step::Bucket bucket{.input = body.Needed("source"),
                      .output = body.Needed("field"),
                      .fallback = body.Value("default")};
  for (const Node& bin : context.Mappings(context.Require(body.node, "bins"))) {
    context.Open(bin, "label lt lte gt gte eq");
    const auto limit = [&](std::string_view key) {
      return context.Number(bin[key]) ? bin[key] : Node();
    };
    bucket.bins.push_back({.label = context.Needed(bin, "label"),
                           .less = limit("lt"),
                           .at_most = limit("lte"),
                           .greater = limit("gt"),
                           .at_least = limit("gte"),
                           .equal = context.Value(bin["eq"])});
  }
  return bucket;
}

Operation ReadDateDiff(const Body& body) {
  static constexpr std::string_view kUnits = "days seconds minutes hours weeks months years";
  const size_t unit = body.context.Word(body.node["unit"], kUnits, "a unit");
  return step::DateDiff{.from = body.Needed("from_col"),
                        .to = body.Needed("to_col"),
                        .output = body.Needed("field"),
                        .unit = std::string(Split(kUnits, ' ')[unit])};
}

Operation ReadDateRange(const Body& body) {
  return step::DateRangeExplode{.start = body.Needed("start_col"),
                                .end = body.Text("end_col"),
                                .output = body.Needed("output"),
                                .interval = body.Text("interval", "1d")};
}

Operation ReadRollup(const Body& body) {
  return step::Rollup{
      .group_by = body.Columns("group_by"),
      .aggregations = body.context.TextPairs(body.node["aggregations"]),
      .keys = body.Columns("keys"),
      .key_expression = body.Text("key_expr"),
      .keys_output = body.Text("rollup_keys_column", "_lakelogic_rollup_keys"),
      .count_output = body.Text("rollup_keys_count_column", "_lakelogic_rollup_keys_count"),
      .distinct = body.context.Bool(body.node["distinct"]).value_or(true)};
}

Operation ReadPivot(const Body& body) {
  Context& context = body.context;
  const step::Columns names = body.NeededColumns("pivot_col pivot_cols");
  if (names.size() > 1) {
    context.Fail(Any(body.node, "pivot_col pivot_cols"), codes::kInvalidValue,
                 "a pivot takes its names from one column", "derive one column from these first");
  }
  step::Pivot pivot{.group_by = body.Columns("id_vars"),
                    .name_column = names.empty() ? "" : names.front(),
                    .aliases = context.TextPairs(body.node["value_aliases"]),
                    .fallback = body.Value("fill_value"),
                    .separator = body.Text("separator", "_"),
                    .name_template = body.Text("name_template")};
  context.IsMapping(body.node["aggs"]);
  const std::string usual = body.Text("agg", "first");
  for (const std::string& column : body.NeededColumns("value_cols value_col")) {
    pivot.measures.emplace_back(column, context.TextOr(body.node["aggs"][column], usual));
  }
  for (const Node& value : context.List(context.RequireAny(body.node, "values pivot_values"))) {
    pivot.values.push_back(context.Value(value));
  }
  return pivot;
}

Operation ReadUnpivot(const Body& body) {
  return step::Unpivot{.keep = body.Columns("id_vars"),
                       .inputs = body.NeededColumns("value_vars value_cols"),
                       .name_output = body.Text("key_field", "key"),
                       .value_output = body.Text("value_field", "value"),
                       .aliases = body.context.TextPairs(body.node["value_aliases"]),
                       .include_nulls = body.context.Flag(body.node["include_nulls"])};
}

struct Form {
  std::string_view keyword;
  Operation (*read)(const Body&);
  /// Empty if `read` checks the keys.
  std::string_view keys;
};

constexpr Form kForms[] = {
    {"rename", ReadRename, ""},
    {"derive", ReadDerive, "field sql sql_duckdb sql_spark"},
    {"filter", ReadFilter, "sql"},
    {"deduplicate", ReadDeduplicate, "on by sort_by order blank_keys"},
    {"deduplicate_by_latest", ReadLatest, "key_columns timestamp_column"},
    {"select", ReadSelect, "columns"},
    {"drop", ReadDrop, "columns"},
    {"cast", ReadCast, "columns"},
    {"trim", ReadTrim, "fields side"},
    {"lower", ReadCase<false>, "fields"},
    {"upper", ReadCase<true>, "fields"},
    {"coalesce", ReadCoalesce, "field sources default output"},
    {"map_values", ReadMapValues, "field mapping default output"},
    {"lookup", ReadLookup, "field reference on key value default_value default"},
    {"join", ReadJoin, "reference on key fields type prefix defaults"},
    {"split", ReadSplit, "field delimiter output"},
    {"explode", ReadExplode, "field output"},
    {"json_extract", ReadJsonExtract, "field source path cast"},
    {"bucket", ReadBucket, "field source bins default"},
    {"date_diff", ReadDateDiff, "field from_col to_col unit"},
    {"date_range_explode", ReadDateRange, "output start_col end_col interval"},
    {"rollup", ReadRollup,
     "group_by aggregations keys key_expr rollup_keys_column rollup_keys_count_column "
     "upstream_run_id_column upstream_run_ids_column distinct"},
    {"pivot", ReadPivot,
     "id_vars pivot_col pivot_cols value_col value_cols values pivot_values agg aggs fill_value "
     "separator name_template value_aliases"},
    {"unpivot", ReadUnpivot,
     "id_vars value_vars value_cols key_field value_field include_nulls value_aliases"},
};

std::optional<Operation> ReadOperation(const Node& entry, std::string_view keyword,
                                       const Execution& execution, Context& context) {
  const Node& node = entry[keyword];
  if (keyword == "sql") return step::Sql{context.Needed(entry, keyword)};
  if (keyword == "filter" && node.is_scalar()) return step::Filter{context.Needed(entry, keyword)};
  const Form& form = *std::ranges::find(kForms, keyword, &Form::keyword);
  if (!(form.keys.empty() ? context.IsMapping(node) : context.Open(node, form.keys))) {
    return std::nullopt;
  }
  return form.read({node, execution, context});
}

}  // namespace

void ReadTransformations(const Node& list, Execution& execution, Context& context) {
  std::vector<std::string_view> keywords = {"sql"};
  for (const Form& form : kForms) keywords.push_back(form.keyword);
  const std::string keys = fmt::format("phase {}", fmt::join(keywords, " "));
  for (const Node& entry : context.Mappings(list)) {
    context.Open(entry, keys, "name description");
    std::vector<std::string_view> given = keywords;
    std::erase_if(given, [&](std::string_view keyword) { return !entry[keyword].has_value(); });
    if (given.empty()) {
      context.Fail(entry, codes::kMissingKey, "the transformation has no operation",
                   fmt::format("give it one of {}", fmt::join(keywords, ", ")));
    } else if (given.size() > 1) {
      context.Fail(
          entry, codes::kInvalidValue,
          fmt::format("the transformation has several operations: {}", fmt::join(given, ", ")),
          "give each its own entry, in the order in which they run");
    } else if (auto operation = ReadOperation(entry, given.front(), execution, context)) {
      execution.transformations.push_back({.keyword = std::string(given.front()),
                                           .operation = *std::move(operation),
                                           .phase = context.ReadPhase(entry["phase"], Phase::kPost),
                                           .origin = entry.origin()});
    }
  }
}

}  // namespace lakepact::contract::lakelogic
