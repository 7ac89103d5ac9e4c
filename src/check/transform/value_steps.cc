#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "check/cast/input_spelling.h"
#include "check/cast/spelling.h"
#include "check/transform/step_kinds.h"
#include "contract/lakelogic/lakelogic.h"
#include "contract/storage_type.h"
#include "support/base/text.h"
#include "support/sql/row_parts.h"

namespace lakepact::transform {
namespace {

// Gives `output` the value of `sql`, which is computed from `input`.
void Assign(const std::string& output, std::string sql, const Column& input, Flow& flow) {
  flow.Set({{.name = output, .sql = std::move(sql), .origins = input.origins}}, {});
}

// `text` as the named type, once the rows where it is none are set aside. `from` is the column
// whose values it gives, or null.
std::string ExactCast(const std::string& text, const std::string& type_name, std::string rule,
                      const Column* from, Flow& flow) {
  const contract::Type type = contract::lakelogic::ParseType(type_name).value_or(contract::Type());
  if (type.kind == contract::TypeKind::kString) return text;
  const Conversion conversion = from != nullptr ? flow.ConversionOf(*from, {.type = type})
                                                : AddConversion(flow.connection(), {.type = type});
  flow.SetAside({std::move(rule), "a valid " + contract::Describe(type)},
                fmt::format("{}({})", conversion.fails, text));
  return fmt::format("{}({})", conversion.cast, text);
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
  return expression;
}

bool TakesDecimalComma(const std::string& name, const Flow& flow) {
  const contract::Field* const declared = flow.Declared(name);
  if (declared == nullptr || declared->type.kind == contract::TypeKind::kString) return false;
  contract::Field field = *declared;
  cast::Inherit(flow.asset().text_format, field);
  return cast::HasDecimalComma(field);
}

void GuardPrintedPoints(const std::string& name, const std::string& text,
                        const std::vector<Column>& inputs, Flow& flow) {
  std::string failing =
      fmt::format(R"(regexp_full_match({}, '\s*[-+]?\d{{1,3}}\.\d{{3}}\s*'))", text);
  for (const Column& input : inputs) {
    if (input.type != kText) continue;
    failing += fmt::format(" AND contains({}, trim({})) IS NOT TRUE", input.sql, text);
  }
  flow.SetAside(
      {name + ".decimalMark",
       "computed as a number, not as text such as 1.255, which a decimal comma makes 1255"},
      failing);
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
  if (TakesDecimalComma(derive.output, flow) &&
      Describe(flow.connection(),
               fmt::format("SELECT {} FROM {} AS source", value.sql, flow.view()))[0]
              .type == kText) {
    const Names names = flow.Parse(derive.expression).names;
    std::vector<Column> inputs = flow.columns();
    std::erase_if(inputs,
                  [&](const Column& each) { return !names.contains(AsciiLower(each.name)); });
    GuardPrintedPoints(derive.output, value.sql, inputs, flow);
  }
  flow.Set({{.name = derive.output, .sql = value.sql, .origins = std::move(value.origins)}}, {});
}

void Bind(const step::Cast& cast, Flow& flow) {
  for (const auto& [name, type] : cast.types) {
    const Column column = flow.Need(name);
    Assign(column.name, ExactCast(Text(column), type, name + ".cast", &column, flow), column, flow);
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
  const auto spell = [&](bool as_text) {
    std::string sql = "coalesce(";
    for (const Column& input : inputs) sql += (as_text ? Text(input) : input.sql) + ", ";
    return sql + (as_text ? TextLiteral : Literal)(coalesce.fallback) + ")";
  };
  output.sql =
      spell(IsText(coalesce.fallback) || std::ranges::contains(inputs, kText, &Column::type) ||
            !Binds(flow.connection(),
                   fmt::format("SELECT {} FROM {} AS source", spell(false), flow.view())));
  for (const Column& input : inputs) Inherit(output.origins, input);
  flow.Set({output}, {});
}

void Bind(const step::MapValues& map, Flow& flow) {
  const Column input = flow.Need(map.input);
  const bool as_text =
      !map.fallback.has_value() || IsText(map.fallback) ||
      std::ranges::any_of(map.mapping, IsText, &step::Pairs<Node>::value_type::second);
  const auto literal = as_text ? TextLiteral : Literal;
  const bool fractional =
      input.type == "DOUBLE" || input.type == "FLOAT" || input.type.starts_with("DECIMAL");
  std::string sql = "CASE WHEN false THEN NULL";
  for (const auto& [from, to] : map.mapping) {
    sql += fractional ? fmt::format(" WHEN {} = TRY_CAST({} AS DOUBLE)", input.sql, QuoteText(from))
                      : fmt::format(" WHEN {} = {}", Text(input), QuoteText(from));
    sql += " THEN " + literal(to);
  }
  sql +=
      fmt::format(" ELSE {} END", map.fallback.has_value() ? literal(map.fallback) : Text(input));
  Assign(map.output, std::move(sql), input, flow);
}

void Bind(const step::Split& split, Flow& flow) {
  const Column input = flow.Need(split.input);
  Assign(split.output, fmt::format("string_split({}, {})", Text(input), QuoteText(split.delimiter)),
         input, flow);
}

// Whether the extracted text is read as a number with a decimal comma, by the step or by its field.
bool ExtractsDecimalComma(const step::JsonExtract& extract, const Flow& flow) {
  const contract::Type type =
      contract::lakelogic::ParseType(extract.type).value_or(contract::Type());
  if (type.kind != contract::TypeKind::kString) {
    return cast::IsNumber(type.kind) && flow.asset().text_format.decimal_char == ",";
  }
  const contract::Field* const field = flow.Declared(extract.output);
  return field != nullptr && cast::HasDecimalComma(*field);
}

void Bind(const step::JsonExtract& extract, Flow& flow) {
  Column input = flow.Need(extract.input);
  const std::string json = Text(input);
  const std::string rule = extract.output + ".json_extract";
  flow.SetAside({rule, "JSON that has a fitting value at the path, or none"},
                fmt::format("trim({0}) <> '' AND NOT json_valid({0})", json));
  std::string text = fmt::format("CASE WHEN json_valid({0}) THEN json_extract_string({0}, {1}) END",
                                 json, QuoteText(extract.path));
  // Each path into a document is an origin of its own, since one part reveals nothing of another.
  Names origins;
  for (const std::string& origin : input.origins) origins.insert(origin + PartOf(extract.path));
  input.origins = std::move(origins);
  const bool has_comma = ExtractsDecimalComma(extract, flow);
  if (has_comma) {
    text = fmt::format(
        "CASE WHEN json_type(CASE WHEN json_valid({0}) THEN {0} END, {1}) = 'DOUBLE' THEN "
        "replace({2}, '.', ',') ELSE {2} END",
        json, QuoteText(extract.path), text);
    flow.NoteCommasIn(input.origins);
  }
  const Column spelt{.name = extract.output, .type = std::string(kText)};
  Assign(extract.output, ExactCast(text, extract.type, rule, has_comma ? &spelt : nullptr, flow),
         input, flow);
}

void Bind(const step::Bucket& bucket, Flow& flow) {
  const Column input = flow.Typed(bucket.input);
  const bool is_text = input.type == kText;
  std::string number = input.sql;
  const bool has_limits = std::ranges::any_of(bucket.bins, [](const step::Bucket::Bin& bin) {
    return bin.less.has_value() || bin.at_most.has_value() || bin.greater.has_value() ||
           bin.at_least.has_value();
  });
  if (is_text && has_limits)
    number = ExactCast(input.sql, "double", bucket.output + ".bucket", &input, flow);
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
  }
  Assign(bucket.output, fmt::format("{} ELSE {} END", sql, TextLiteral(bucket.fallback)), input,
         flow);
}

void Bind(const step::DateDiff& diff, Flow& flow) {
  const std::string rule = diff.output + ".date_diff";
  const std::string from = Moment(diff.from, rule, flow);
  const std::string to = Moment(diff.to, rule, flow);
  Column inputs = flow.Need(diff.from);
  Inherit(inputs.origins, flow.Need(diff.to));
  Assign(diff.output, fmt::format("date_diff({}, {}, {})", QuoteText(diff.unit), from, to), inputs,
         flow);
}

}  // namespace lakepact::transform
