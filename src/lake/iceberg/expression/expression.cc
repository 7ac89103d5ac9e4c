#include "lakepact/iceberg/expression.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "lakepact/diagnostic.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"
#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

/// In the order of `Op`.
constexpr auto kOpNames = std::to_array<std::string_view>(
    {"true", "false", "and", "or", "is-null", "not-null", "is-nan", "not-nan", "lt", "gt-eq", "gt",
     "lt-eq", "eq", "not-eq", "in", "not-in", "starts-with", "not-starts-with"});

bool TakesList(Op op) { return op == Op::kIn || op == Op::kNotIn; }

Literal ReadLiteral(const Json& json) {
  if (json.is_string()) return {Literal::Kind::kString, json.get<std::string>()};
  if (json.is_boolean()) return {Literal::Kind::kBoolean, JsonText(json)};
  if (json.is_number()) return {Literal::Kind::kNumber, JsonText(json)};
  if (json.is_object()) return ReadLiteral(JsonObject(json).Get("value"));
  throw Error(codes::kCorrupt, "a filter's value is not a string, a number or a boolean");
}

std::string ReadTerm(const Json& json) {
  if (!json.is_object()) return JsonString(json, "term");
  const JsonObject term(json);
  if (term.String("type") == "reference") return term.String("term");
  throw Error(codes::kUnsupported, fmt::format("a filter tests {}", JsonText(json)),
              "filter on the column itself");
}

Expression ReadExpression(const Json& json) {
  if (json.is_boolean()) return {.op = json.get<bool>() ? Op::kTrue : Op::kFalse};
  const JsonObject object(json);
  const std::string type = AsciiLower(object.String("type"));
  if (type == "not") return Negate(ReadExpression(object.Get("child")));
  if (type == "literal") return {.op = object.Bool("value") ? Op::kTrue : Op::kFalse};
  const auto* name = std::ranges::find(kOpNames, type);
  if (name == kOpNames.end()) {
    throw Error(codes::kCorrupt, fmt::format("{:?} is not a type of filter", type));
  }
  Expression result{.op = static_cast<Op>(name - kOpNames.begin())};
  if (result.op == Op::kAnd || result.op == Op::kOr) {
    for (const char* side : {"left", "right"})
      result.children.push_back(ReadExpression(object.Get(side)));
  }
  if (result.op >= Op::kIsNull) result.column = ReadTerm(object.Get("term"));
  if (TakesList(result.op)) {
    for (const Json& value : object.Array("values")) result.literals.push_back(ReadLiteral(value));
  } else if (result.op >= Op::kLt) {
    result.literals.push_back(ReadLiteral(object.Get("value")));
  }
  return result;
}

/// A number that a JSON parser would round becomes a string, as decimals are.
Json WriteLiteral(const Literal& literal) {
  if (literal.kind == Literal::Kind::kBoolean) return literal.text == "true";
  const std::optional<Number> number = Number::Parse(literal.text);
  if (literal.kind == Literal::Kind::kString || !number) return literal.text;
  if (const std::optional<int64_t> integer = ParseInt64(literal.text)) return *integer;
  const Json rounded = number->ToDouble();
  return Number::Parse(JsonText(rounded)) == number ? rounded : Json(literal.text);
}

Json WriteExpression(const Expression& expression);

/// A balanced tree, since parsers limit the depth.
Json WriteJoin(Op op, std::span<const Expression> children) {
  if (children.empty()) return op == Op::kAnd;
  if (children.size() == 1) return WriteExpression(children.front());
  return {{"type", kOpNames[static_cast<size_t>(op)]},
          {"left", WriteJoin(op, children.first(children.size() / 2))},
          {"right", WriteJoin(op, children.subspan(children.size() / 2))}};
}

Json WriteExpression(const Expression& expression) {
  const Op op = expression.op;
  if (op == Op::kTrue || op == Op::kFalse) return op == Op::kTrue;
  if (op == Op::kAnd || op == Op::kOr) return WriteJoin(op, expression.children);
  Json json = {{"type", kOpNames[static_cast<size_t>(op)]}, {"term", expression.column}};
  if (TakesList(op)) json["values"] = Json::array();
  for (const Literal& literal : expression.literals) {
    (TakesList(op) ? json["values"].emplace_back() : json["value"]) = WriteLiteral(literal);
  }
  return json;
}

}  // namespace

Expression Expression::FromJson(std::string_view json) { return ReadExpression(ParseJson(json)); }

std::string Expression::ToJson() const { return JsonText(WriteExpression(*this)); }

Expression Negate(Expression expression) {
  expression.op = Opposite(expression.op);
  for (Expression& child : expression.children) child = Negate(std::move(child));
  return expression;
}

}  // namespace lakepact::iceberg
