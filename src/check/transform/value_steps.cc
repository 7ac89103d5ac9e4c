#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>

#include "check/cast/spelling.h"
#include "check/transform/decimal_points.h"
#include "check/transform/step_kinds.h"
#include "contract/lakelogic/lakelogic.h"
#include "contract/storage_type.h"
#include "support/base/text.h"
#include "support/sql/row_parts.h"
#include "support/sql/syntax.h"

namespace lakepact::transform {
namespace {

// Gives `output` the value of `sql`, which is computed from `input`.
void Assign(const std::string& output, std::string sql, const Column& input, Flow& flow) {
  flow.Set({{.name = output,
             .sql = std::move(sql),
             .origins = input.origins,
             .provenance = input.provenance}},
           {});
}

contract::Type TypeNamed(const std::string& name) {
  return contract::lakelogic::ParseType(name).value_or(contract::Type());
}

// `column` as the type, once the rows where it is none are set aside.
std::string ExactCast(const Column& column, const contract::Type& type, std::string rule,
                      Flow& flow) {
  if (type.kind == contract::TypeKind::kString) return Text(column);
  const Reading reading = flow.Read(column, {.type = type});
  flow.SetAsideDoubtful(column.name, reading.doubtful);
  flow.SetAside({std::move(rule), "a valid " + contract::Describe(type)}, reading.fails);
  return reading.value;
}

// If the expression is `a ->> b`, gives a decimal comma to JSON's own numbers in its result.
void RespellExtracted(Expression& value, Flow& flow) {
  if (!value.provenance.has_input_strings() || !value.provenance.of_json) return;
  const Json call = sql::ParseExpression(flow.connection(), value.sql);
  if (!IsAmong(sql::FunctionName(call), "->> json_extract_string")) return;
  const std::string json = fmt::format(
      "json_extract({}, {})", sql::ExpressionToSql(flow.connection(), call["children"].front()),
      sql::ExpressionToSql(flow.connection(), call["children"].back()));
  value.sql = WithCommaIfNumber(json, value.sql);
  value.provenance = {.of_input = true};
}

// One spelling for `$.a[0]`, `$."a"[0]` and `/a/0`. The part ends at a wildcard, or at an index
// from the end, since those may pick any element.
std::string PartOf(std::string_view path) {
  std::string part;
  path = path.substr(0, path.find(".."));
  for (size_t begin = 0; begin < path.size();) {
    const size_t end = std::min(path.find_first_of("$./[]\"", begin), path.size());
    const std::string_view key = path.substr(begin, end - begin);
    if (key.find_first_of("*#-") == 0) break;
    if (!key.empty()) part.append(1, kPartMark).append(key);
    begin = end + 1;
  }
  return part;
}

bool IsText(const Node& value) { return value.kind() == Node::Kind::kString; }

}  // namespace

Expression BindExpression(std::string_view text, Flow& flow, std::string_view rather_text) {
  const sql::RestrictedSql parsed = flow.Parse(text);
  if (parsed.is_query) {
    throw Error(codes::kInvalidSql, "its SQL must be one expression", "put a query in an sql step");
  }
  Expression expression{.sql = fmt::format("({})", parsed.text)};
  flow.NoteReach(sql::FindReach(flow.connection(), "SELECT " + expression.sql + " FROM source",
                                flow.own_names()));
  flow.TypeFor(
      parsed,
      [&](const std::string& rows) {
        return fmt::format("SELECT {} FROM {} AS source", expression.sql, rows);
      },
      rather_text);
  for (const Column& column : flow.columns()) {
    const bool named = parsed.has_wildcard || parsed.names.contains(AsciiLower(column.name));
    if (named && !parsed.only_counts) Inherit(expression.origins, column);
  }
  expression.provenance = TraceExpression(flow.connection(), expression.sql, flow.provenances());
  return expression;
}

bool TakesDecimalComma(const std::string& name, const Flow& flow) {
  const contract::Field* const declared = flow.Declared(name);
  return declared != nullptr && cast::HasDecimalComma(*declared);
}

Column Constant(const Node& value) {
  return {.sql = TextLiteral(value), .type = std::string(kText), .provenance = OfLiteral(value)};
}

Column Alternative(Column value, const std::string& output, const Flow& flow) {
  value.sql = Text(value);
  value.type = kText;
  if (!value.provenance.of_input && TakesDecimalComma(output, flow)) {
    value.sql = WithDecimalComma(value.sql, value.provenance);
    value.provenance = {.of_input = true, .link_columns = std::move(value.provenance.link_columns)};
  }
  return value;
}

void GuardErrors(const std::string& expression, std::string rule, Flow& flow) {
  if (const std::optional<std::string> own = sql::OwnRowPart(flow.connection(), expression)) {
    flow.SetAsideRaising({std::move(rule), "a row on which its SQL can be computed"}, *own);
  }
}

std::string Moment(const std::string& name, const std::string& rule, Flow& flow) {
  const Column column = flow.Typed(name);
  if (column.type == "DATE" || column.type.starts_with("TIMESTAMP")) {
    return fmt::format("CAST({} AS TIMESTAMP)", column.sql);
  }
  std::string moment = fmt::format(
      "coalesce(CAST(TRY_CAST({0} AS TIMESTAMPTZ) AS TIMESTAMP), try_strptime({0}, '%Y%m%d'))",
      Text(column));
  flow.SetAside({rule, "dates or timestamps"},
                fmt::format("trim({}) <> '' AND {} IS NULL", Text(column), moment));
  return moment;
}

void Bind(const step::Derive& derive, Flow& flow) {
  // A step that cleans a column has to see its text before the cast, which the uncleaned values
  // would fail.
  const Column* const old = flow.Find(derive.output);
  const bool cleans = old != nullptr && !old->judged && !old->guess;
  Expression value = BindExpression(derive.expression, flow, cleans ? derive.output : "");
  flow.Use(derive.output);
  GuardErrors(value.sql, derive.output + ".derive", flow);
  if (TakesDecimalComma(derive.output, flow)) RespellExtracted(value, flow);
  flow.Set({{.name = derive.output,
             .sql = value.sql,
             .origins = std::move(value.origins),
             .provenance = std::move(value.provenance)}},
           {});
}

void Bind(const step::Cast& cast, Flow& flow) {
  for (const auto& [name, type] : cast.types) {
    const Column column = flow.Need(name);
    Assign(column.name, ExactCast(column, TypeNamed(type), name + ".cast", flow), column, flow);
  }
}

void Bind(const step::Trim& trim, Flow& flow) {
  const char* const function = std::array{"trim", "ltrim", "rtrim"}[static_cast<size_t>(trim.side)];
  for (const std::string& name : trim.columns) {
    Column column = flow.Need(name);
    if (column.type != kText) continue;
    column.sql = fmt::format("{}({}, ' \t\r\n\u00A0')", function, column.sql);
    flow.Set({column}, {});
  }
}

void Bind(const step::ChangeCase& change, Flow& flow) {
  for (const std::string& name : change.columns) {
    const Column column = flow.Need(name);
    Assign(column.name, fmt::format("{}({})", change.upper ? "upper" : "lower", Text(column)),
           column, flow);
  }
}

void Bind(const step::Coalesce& coalesce, Flow& flow) {
  std::vector<Column> inputs;
  for (const std::string& name : coalesce.inputs) {
    // A declared output is cast later, and only the value that wins should be.
    inputs.push_back(flow.Declared(coalesce.output) != nullptr ? flow.Need(name)
                                                               : flow.Typed(name));
  }
  Column output{.name = coalesce.output};
  const auto spell = [&](const std::string& fallback) {
    return fmt::format("coalesce({}{}{})",
                       fmt::join(std::views::transform(inputs, &Column::sql), ", "),
                       inputs.empty() ? "" : ", ", fallback);
  };
  output.sql = spell(Literal(coalesce.fallback));
  if (IsText(coalesce.fallback) || std::ranges::contains(inputs, kText, &Column::type) ||
      !Binds(flow.connection(),
             fmt::format("SELECT {} FROM {} AS source", output.sql, flow.view()))) {
    for (Column& input : inputs) input = Alternative(input, output.name, flow);
    const Column fallback = Alternative(Constant(coalesce.fallback), output.name, flow);
    output.sql = spell(fallback.sql);
    Inherit(output, fallback);
  }
  for (const Column& input : inputs) Inherit(output, input);
  flow.Set({output}, {});
}

void Bind(const step::MapValues& map, Flow& flow) {
  const Column input = flow.Need(map.input);
  const bool as_text =
      !map.fallback.has_value() || IsText(map.fallback) ||
      std::ranges::any_of(map.mapping, IsText, &step::Pairs<Node>::value_type::second);
  Column output{.name = map.output, .origins = input.origins};
  const auto choose = [&](const Column& value) {
    const Column text = Alternative(value, map.output, flow);
    Inherit(output, text);
    return text.sql;
  };
  const auto literal = [&](const Node& value) {
    return as_text ? choose(Constant(value)) : Literal(value);
  };
  const bool fractional =
      input.type == "DOUBLE" || input.type == "FLOAT" || input.type.starts_with("DECIMAL");
  std::string sql = "CASE WHEN false THEN NULL";
  for (const auto& [from, to] : map.mapping) {
    sql += fractional ? fmt::format(" WHEN {} = TRY_CAST({} AS DOUBLE)", input.sql, QuoteText(from))
                      : fmt::format(" WHEN {} = {}", Text(input), QuoteText(from));
    sql += " THEN " + literal(to);
  }
  output.sql = fmt::format("{} ELSE {} END", sql,
                           map.fallback.has_value() ? literal(map.fallback) : choose(input));
  flow.Set({output}, {});
}

void Bind(const step::Split& split, Flow& flow) {
  Column input = flow.Need(split.input);
  // The items are strings, also those that were JSON's own numbers.
  input.provenance.of_sql |= input.provenance.of_json;
  Assign(split.output, fmt::format("string_split({}, {})", Text(input), QuoteText(split.delimiter)),
         input, flow);
}

void Bind(const step::JsonExtract& extract, Flow& flow) {
  const Column input = flow.Need(extract.input);
  const std::string json = Text(input);
  const std::string rule = extract.output + ".json_extract";
  flow.SetAside({rule, "JSON that has a fitting value at the path, or none"},
                fmt::format("trim({0}) <> '' AND NOT json_valid({0})", json));
  const std::string arguments =
      fmt::format("(CASE WHEN json_valid({0}) THEN {0} END, {1})", json, QuoteText(extract.path));
  Column part{.name = extract.output,
              .sql = "json_extract_string" + arguments,
              .type = std::string(kText),
              .provenance = input.provenance};
  part.provenance.of_json = true;
  part.provenance.link_columns.clear();
  // Each path into a document is an origin of its own, since one part reveals nothing of another.
  for (const std::string& origin : input.origins)
    part.origins.insert(origin + PartOf(extract.path));
  const contract::Type type = TypeNamed(extract.type);
  const bool is_text = type.kind == contract::TypeKind::kString;
  const bool has_comma =
      is_text ? TakesDecimalComma(extract.output, flow)
              : cast::IsNumber(type.kind) && flow.asset().text_format.decimal_char == ",";
  if (has_comma && input.provenance.has_input_strings()) {
    part.sql = WithCommaIfNumber("json_extract" + arguments, part.sql);
    part.provenance = {.of_input = true};
  }
  if (is_text || has_comma) {
    part.sql = ExactCast(part, type, rule, flow);
  } else {
    // The other settings of the input, such as its date format, do not apply.
    const Conversion plain = AddConversion(flow.connection(), {.type = type});
    flow.SetAside({rule, "a valid " + contract::Describe(type)},
                  fmt::format("{}({})", plain.fails, part.sql));
    part.sql = fmt::format("{}({})", plain.cast, part.sql);
  }
  flow.Set({part}, {});
}

void Bind(const step::Bucket& bucket, Flow& flow) {
  const Column input = flow.Typed(bucket.input);
  const bool is_text = input.type == kText;
  std::string number = input.sql;
  const bool has_limits = std::ranges::any_of(bucket.bins, [](const step::Bucket::Bin& bin) {
    return bin.less.has_value() || bin.at_most.has_value() || bin.greater.has_value() ||
           bin.at_least.has_value();
  });
  if (is_text && has_limits) {
    number = ExactCast(input, TypeNamed("double"), bucket.output + ".bucket", flow);
  }
  Column output{
      .name = bucket.output, .origins = input.origins, .provenance = OfLiteral(bucket.fallback)};
  std::string sql = "CASE WHEN false THEN NULL";
  for (const step::Bucket::Bin& bin : bucket.bins) {
    std::vector<std::string> tests;
    for (const auto& [op, limit] : {std::pair("<", bin.less), std::pair("<=", bin.at_most),
                                    std::pair(">", bin.greater), std::pair(">=", bin.at_least)}) {
      if (limit.has_value()) tests.push_back(fmt::format("{} {} {}", number, op, Literal(limit)));
    }
    if (bin.equal.has_value()) {
      tests.push_back(is_text || IsText(bin.equal) ? Text(input) + " = " + TextLiteral(bin.equal)
                                                   : input.sql + " = " + Literal(bin.equal));
    }
    if (tests.empty()) continue;
    sql += fmt::format(" WHEN {} THEN {}", fmt::join(tests, " AND "), QuoteText(bin.label));
    output.provenance.Merge(OfLiteral(Node::Scalar(Node::Kind::kString, bin.label)));
  }
  output.sql = fmt::format("{} ELSE {} END", sql, TextLiteral(bucket.fallback));
  flow.Set({output}, {});
}

void Bind(const step::DateDiff& diff, Flow& flow) {
  const std::string rule = diff.output + ".date_diff";
  const std::string from = Moment(diff.from, rule, flow);
  const std::string to = Moment(diff.to, rule, flow);
  Column inputs = flow.Need(diff.from);
  Inherit(inputs.origins, flow.Need(diff.to));
  inputs.provenance = {};
  Assign(diff.output, fmt::format("date_diff({}, {}, {})", QuoteText(diff.unit), from, to), inputs,
         flow);
}

}  // namespace lakepact::transform
