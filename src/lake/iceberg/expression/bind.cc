#include <fmt/format.h>
#include <utility>

#include "lake/iceberg/expression/literal.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/expression.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

using Place = PlacedLiteral::Place;

const Field& FindColumn(const std::string& name, const Schema& schema, bool case_sensitive) {
  const Field* field =
      case_sensitive ? schema.FindField(name) : schema.CaseInsensitiveFindField(name);
  if (field == nullptr) {
    const std::map<int, std::string> known = schema.IdToName();
    std::vector<std::string_view> names;
    names.reserve(known.size());
    for (const auto& [id, full_name] : known) names.emplace_back(full_name);
    throw Error(codes::kInvalidArgument,
                fmt::format("the filter names {:?}, which is not a column", name),
                SuggestOneOf(name, names));
  }
  if (!schema.AccessorForField(field->id)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the filter names {:?}, which is inside a list or a map", name));
  }
  return *field;
}

void CheckTest(const Expression& test, const Field& field) {
  const auto require = [&](bool holds, std::string_view what) {
    if (holds) return;
    throw Error(codes::kInvalidArgument, fmt::format("the filter on {:?}, of type {}, needs {}",
                                                     test.column, ToString(field.type), what));
  };
  const TypeId type = field.type.id;
  if (test.op == Op::kIsNan || test.op == Op::kNotNan) {
    require(type == TypeId::kFloat || type == TypeId::kDouble, "a float or a double for IS NAN");
  } else if (test.op >= Op::kStartsWith) {
    require(type == TypeId::kString || type == TypeId::kBinary, "a string for STARTS WITH");
  }
  if (test.op < Op::kLt) require(test.literals.empty(), "no value");
  if (test.op >= Op::kLt && test.op != Op::kIn && test.op != Op::kNotIn) {
    require(test.literals.size() == 1, "one value");
  }
}

Predicate BindOrdering(Op op, int id, PlacedLiteral literal) {
  const bool wants_less = op == Op::kLt || op == Op::kLtEq;
  if (literal.place == Place::kBelowAll) {
    return wants_less ? Predicate{.op = Op::kFalse} : Predicate::Test(Op::kNotNull, id);
  }
  if (literal.place == Place::kJustAbove) op = wants_less ? Op::kLtEq : Op::kGt;
  return Predicate::Test(op, id, {std::move(literal.value)});
}

Predicate BindTest(const Expression& test, const Field& field) {
  CheckTest(test, field);
  if (test.op >= Op::kLt && test.op <= Op::kLtEq) {
    return BindOrdering(test.op, field.id, PlaceLiteral(test.literals.front(), field));
  }
  std::vector<Datum> values;
  for (const Literal& literal : test.literals) {
    PlacedLiteral placed = PlaceLiteral(literal, field);
    if (placed.place == Place::kAt) values.push_back(std::move(placed.value));
  }
  Op op = test.op;
  if (values.empty() && op == Op::kEq) op = Op::kIn;
  if (values.empty() && op == Op::kNotEq) op = Op::kNotIn;
  return Predicate::Test(op, field.id, std::move(values));
}

}  // namespace

Predicate Bind(const Expression& expression, const Schema& schema, bool case_sensitive) {
  if (expression.op == Op::kTrue || expression.op == Op::kFalse) return {.op = expression.op};
  if (expression.op != Op::kAnd && expression.op != Op::kOr) {
    return BindTest(expression, FindColumn(expression.column, schema, case_sensitive));
  }
  std::vector<Predicate> children;
  children.reserve(expression.children.size());
  for (const Expression& child : expression.children) {
    children.push_back(Bind(child, schema, case_sensitive));
  }
  return Predicate::Join(expression.op, std::move(children));
}

}  // namespace lakepact::iceberg
