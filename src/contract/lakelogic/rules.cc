#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "contract/lakelogic/parts.h"
#include "contract/matcher.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::contract::lakelogic {
namespace {

constexpr std::string_view kLabelKeys = "name severity category phase description";

std::string Quote(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

std::string Identifier(std::string_view name) { return Quote(name, '"'); }

std::string SqlValue(const Node& node) {
  const bool bare = node.kind() != Node::Kind::kString && IsDecimalNumber(node.text());
  return bare ? node.text() : Quote(node.text(), '\'');
}

// Reads one entry of a list of rules. A shorthand's labels may stand inside it or beside it.
class EntryReader {
 public:
  EntryReader(const Node& entry, const Execution& execution, Context& context, bool on_dataset)
      : entry_(entry), execution_(execution), context_(context), on_dataset_(on_dataset) {}

  std::vector<Rule> Read() && {
    const std::string_view forms =
        on_dataset_ ? "sql unique null_ratio row_count_between"
                    : "sql not_null accepted_values regex_match range referential_integrity "
                      "lifecycle_window";
    const std::string_view limits =
        on_dataset_ ? " must_be_between must_be_less_than must_be_greater_than" : "";
    context_.Open(entry_, fmt::format("{} {}{}", forms, kLabelKeys, limits));
    int given = 0;
    for (const std::string_view form : Split(forms, ' ')) {
      if (!entry_[form].has_value()) continue;
      if (++given == 1) ReadForm(form, entry_[form]);
    }
    if (given != 1) {
      context_.Fail(entry_, given == 0 ? codes::kMissingKey : codes::kInvalidValue,
                    given == 0 ? "the rule checks nothing" : "the rule has several checks",
                    fmt::format("give it exactly one of {}", fmt::join(Split(forms, ' '), ", ")));
    }
    return std::move(rules_);
  }

 private:
  void ReadForm(std::string_view form, const Node& body) {
    if (form == "sql") Sql(body);
    if (form == "not_null") NotNull(body, Node());
    if (form == "accepted_values") AcceptedValues(body);
    if (form == "regex_match") RegexMatch(body);
    if (form == "range") Range(body);
    if (form == "referential_integrity") ReferentialIntegrity(body);
    if (form == "lifecycle_window") LifecycleWindow(body);
    if (form == "unique") Unique(body);
    if (form == "null_ratio") NullRatio(body);
    if (form == "row_count_between") RowCountBetween(body);
  }

  bool Open(const Node& body, std::string_view keys) {
    return context_.Open(body, fmt::format("{} {}", keys, kLabelKeys));
  }

  Rule& Add(RuleKind kind, const Node& body, std::string_view name, std::string_view category) {
    static constexpr Severity kSeverities[] = {Severity::kError, Severity::kWarning,
                                               Severity::kWarning, Severity::kInfo};
    const auto label = [&](std::string_view key) { return Either(body[key], entry_[key]); };
    return rules_.emplace_back(Rule{
        .name = context_.TextOr(label("name"), name),
        .kind = kind,
        .severity =
            kSeverities[context_.Word(label("severity"), "error warning warn info", "a severity")],
        .native = NativeRule{.on_dataset = on_dataset_,
                             .phase = context_.ReadPhase(label("phase"), Phase::kPre),
                             .category = context_.TextOr(label("category"), category)},
        .description = context_.Text(label("description")),
        .origin = entry_.origin()});
  }

  Rule& AddSql(const Node& body, std::string_view name, std::string_view category,
               std::string sql) {
    Rule& rule = Add(RuleKind::kSql, body, name, category);
    rule.sql = {std::move(sql), body.origin()};
    return rule;
  }

  void Limit(Rule& rule, Operator op, const Node& node) {
    if (auto value = context_.Number(node)) rule.thresholds.push_back({op, *std::move(value)});
  }

  void Sql(const Node& body) {
    static constexpr std::string_view kTable = "{dataset}";
    std::string sql = context_.Needed(entry_, "sql");
    for (size_t at = 0; (at = sql.find(kTable, at)) != std::string::npos;) {
      sql.replace(at, kTable.size(), "source");
    }
    Rule& rule = AddSql(body, "", "correctness", std::move(sql));
    if (!on_dataset_) return;
    Limit(rule, Operator::kLess, entry_["must_be_less_than"]);
    Limit(rule, Operator::kGreater, entry_["must_be_greater_than"]);
    const Node& range = entry_["must_be_between"];
    if (!range.has_value()) return;
    const std::span<const Node> ends = range.items();
    if (ends.size() != 2 || !ends[0].has_value() || !ends[1].has_value()) {
      context_.WrongKind(range, "two numbers", "write [lowest, highest]");
      return;
    }
    const auto lower = context_.Number(ends[0]);
    const auto upper = context_.Number(ends[1]);
    if (lower && upper) rule.thresholds.push_back({Operator::kBetween, *lower, *upper});
  }

  // `labels` come from the mapping that lists `body` among its fields.
  void NotNull(const Node& body, Node labels) {
    if (body.is_sequence()) {
      for (const Node& item : body.items()) NotNull(item, labels);
      return;
    }
    if (body.is_mapping()) {
      Open(body, "field column fields columns");
      for (const auto& [key, value] : body.entries()) labels = With(labels, key.text(), value);
      NotNull(context_.RequireAny(body, "field column fields columns"), labels);
    } else if (body.is_scalar()) {
      Add(RuleKind::kNullValues, labels, body.text() + "_not_null", "completeness").columns = {
          body.text()};
    }
  }

  Rule& AddInvalidValues(const Node& body, std::string_view suffix) {
    std::string field = context_.Needed(body, "field column");
    Rule& rule = Add(RuleKind::kInvalidValues, body, field + std::string(suffix), "validity");
    rule.columns = {std::move(field)};
    return rule;
  }

  void AcceptedValues(const Node& body) {
    if (!Open(body, "field column values")) return;
    AddInvalidValues(body, "_accepted_values").values =
        context_.Scalars(context_.Require(body, "values"));
  }

  void RegexMatch(const Node& body) {
    if (!Open(body, "field column pattern")) return;
    Rule& rule = AddInvalidValues(body, "_regex_match");
    rule.pattern = context_.Scalar(context_.Require(body, "pattern"));
    if (rule.pattern) CompileMatcher(*rule.pattern, context_.findings());
  }

  bool HasAnEnd(const Node& body) { return context_.RequireAny(body, "min max").has_value(); }

  void Range(const Node& body) {
    if (!Open(body, "field column min max inclusive") || !HasAnEnd(body)) return;
    const std::string field = context_.Needed(body, "field column");
    const std::string_view equal = context_.Bool(body["inclusive"]).value_or(true) ? "=" : "";
    std::vector<std::string> sides;
    for (const auto& [key, op] : {std::pair("min", '>'), std::pair("max", '<')}) {
      if (!context_.Scalar(body[key])) continue;
      sides.push_back(fmt::format("{} {}{} {}", Identifier(field), op, equal, SqlValue(body[key])));
    }
    AddSql(body, field + "_range", "validity", fmt::format("{}", fmt::join(sides, " AND ")));
  }

  std::string Link(const Node& body, std::string_view keys) {
    return Identifier(context_.LinkName(context_.RequireAny(body, keys), execution_));
  }

  void ReferentialIntegrity(const Node& body) {
    if (!Open(body, "field column reference key")) return;
    const std::string field = context_.Needed(body, "field column");
    AddSql(body, field + "_referential_integrity", "consistency",
           fmt::format("{} IN (SELECT {} FROM {})", Identifier(field),
                       Identifier(context_.Needed(body, "key")), Link(body, "reference")));
  }

  // The event lies between the latest start and the latest end of its key. The link's columns are
  // renamed, since they may be called like the row's own.
  void LifecycleWindow(const Node& body) {
    if (!Open(body,
              "event_ts timestamp_field event_key field reference dim_table reference_key dim_key "
              "start_field end_field end_default")) {
      return;
    }
    const std::string key = context_.Needed(body, "event_key field");
    AddSql(
        body, key + "_lifecycle_window", "consistency",
        fmt::format(
            "coalesce((SELECT {time} BETWEEN max(_start) AND coalesce(max(_end), {open}) FROM "
            "(SELECT {link_key} AS _key, {start} AS _start, {end} AS _end FROM {link}) "
            "WHERE _key = {key}), false)",
            fmt::arg("time", Identifier(context_.Needed(body, "event_ts timestamp_field"))),
            fmt::arg("open", Quote(context_.TextOr(body["end_default"], "9999-12-31"), '\'')),
            fmt::arg("link_key", Identifier(context_.Needed(body, "reference_key dim_key"))),
            fmt::arg("start", Identifier(context_.TextOr(body["start_field"], "start_date"))),
            fmt::arg("end", Identifier(context_.TextOr(body["end_field"], "end_date"))),
            fmt::arg("link", Link(body, "reference dim_table")), fmt::arg("key", Identifier(key))));
  }

  void Unique(const Node& body) {
    static constexpr std::string_view kKeys = "field column columns fields";
    if (body.is_mapping()) Open(body, kKeys);
    const Node& names = body.is_mapping() ? context_.RequireAny(body, kKeys) : body;
    std::vector<std::string> columns = context_.Columns(names);
    if (names.is_sequence() && names.items().empty()) {
      context_.Fail(names, codes::kInvalidValue, "the rule names no column", "list at least one");
    }
    Rule& rule = Add(RuleKind::kDuplicateValues, body,
                     fmt::format("{}_unique", fmt::join(columns, "_")), "uniqueness");
    rule.columns = std::move(columns);
  }

  void NullRatio(const Node& body) {
    if (!Open(body, "field column max threshold")) return;
    const std::string field = context_.Needed(body, "field column");
    const std::optional<Literal> most = context_.Number(context_.RequireAny(body, "max threshold"));
    if (!most) return;
    AddSql(body, field + "_null_ratio", "completeness",
           fmt::format("SELECT {}(count(*) - count({})) / nullif(count(*), 0) FROM source",
                       Approximate(*most) > 1 ? "100 * " : "", Identifier(field)))
        .thresholds = {{Operator::kLessOrEqual, *most}};
  }

  void RowCountBetween(const Node& body) {
    if (!Open(body, "min max") || !HasAnEnd(body)) return;
    Rule& rule = Add(RuleKind::kRowCount, body, "row_count_between", "completeness");
    Limit(rule, Operator::kGreaterOrEqual, body["min"]);
    Limit(rule, Operator::kLessOrEqual, body["max"]);
  }

  const Node& entry_;
  const Execution& execution_;
  Context& context_;
  bool on_dataset_;
  std::vector<Rule> rules_;
};

}  // namespace

std::vector<Rule> ReadRowRules(const Node& entry, const Execution& execution, Context& context) {
  return EntryReader(entry, execution, context, /*on_dataset=*/false).Read();
}

void ReadQuality(const Node& quality, Asset& asset, Context& context) {
  if (!context.Open(quality,
                    "enforce_required fail_pipeline_on_dataset_error row_rules dataset_rules")) {
    return;
  }
  asset.execution.fail_on_dataset_error = context.Flag(quality["fail_pipeline_on_dataset_error"]);
  if (context.Bool(quality["enforce_required"]) == false) {
    for (Field& field : asset.fields) {
      field.required = false;
      field.nullable = true;
    }
  }
  for (const bool on_dataset : {false, true}) {
    for (const Node& entry :
         context.Mappings(quality[on_dataset ? "dataset_rules" : "row_rules"])) {
      std::ranges::move(EntryReader(entry, asset.execution, context, on_dataset).Read(),
                        std::back_inserter(asset.rules));
    }
  }
}

Rule UncheckedRule(const Node& node, std::string name, std::string reason) {
  return {.name = std::move(name),
          .skip_reason = std::move(reason),
          .native = NativeRule{},
          .origin = node.origin()};
}

}  // namespace lakepact::contract::lakelogic
