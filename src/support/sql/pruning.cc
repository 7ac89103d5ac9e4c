#include "support/sql/pruning.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <utility>

#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/columnar/field_ids.h"
#include "support/columnar/values.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

constexpr size_t kMaxLiterals = 1000;

// Signs, sums and what INTERVAL stands for. Each gives the same value whenever it is evaluated.
constexpr auto kConstantFunctions =
    std::to_array<std::string_view>({"+", "-", "*", "trunc", "to_years", "to_months", "to_weeks",
                                     "to_days", "to_hours", "to_minutes", "to_seconds"});

struct PrunedComparison {
  std::string_view type;
  Op op;
  // With the sides swapped.
  Op mirrored;
};

constexpr auto kComparisons = std::to_array<PrunedComparison>({
    {"COMPARE_EQUAL", Op::kEq, Op::kEq},
    {"COMPARE_NOTEQUAL", Op::kNotEq, Op::kNotEq},
    {"COMPARE_LESSTHAN", Op::kLt, Op::kGt},
    {"COMPARE_LESSTHANOREQUALTO", Op::kLtEq, Op::kGtEq},
    {"COMPARE_GREATERTHAN", Op::kGt, Op::kLt},
    {"COMPARE_GREATERTHANOREQUALTO", Op::kGtEq, Op::kLtEq},
});

bool IsConstant(const Json& node) {
  const std::string kind = TextAt(node, "class");
  if (kind == "CAST") return IsConstant(node["child"]);
  if (!std::ranges::contains(kConstantFunctions, FunctionName(node))) return kind == "CONSTANT";
  return kind == "FUNCTION" && std::ranges::all_of(node["children"], IsConstant);
}

bool HasSameForm(const arrow::DataType& a, const arrow::DataType& b) {
  if (a.id() != arrow::Type::DECIMAL128 || b.id() != a.id()) return a.Equals(b);
  return static_cast<const arrow::DecimalType&>(a).scale() ==
         static_cast<const arrow::DecimalType&>(b).scale();
}

bool IsInMicros(const arrow::DataType& type) {
  return type.id() == arrow::Type::TIMESTAMP &&
         static_cast<const arrow::TimestampType&>(type).unit() == arrow::TimeUnit::MICRO;
}

bool IsNullOrNan(const Datum& value) {
  const Predicate is_nan = Predicate::Test(Op::kIsNan, 0);
  return IsNull(value) || Matches(is_nan, [&](int /*id*/) { return value; });
}

Op Negated(Op op, bool negated) { return negated ? Opposite(op) : op; }

// The operand of a cast to DATE, or null.
const Json* UnderDateCast(const Json& node) {
  const bool is_cast = TextAt(node, "class") == "CAST" && TextAt(node["cast_type"], "id") == "DATE";
  return is_cast ? &node["child"] : nullptr;
}

// Passes the timestamps whose days pass a test against `days`. Connections count days in UTC.
Predicate OnDays(Op op, int field_id, const std::vector<Datum>& days) {
  // Beyond this lie the infinite dates, and those that no timestamp reaches.
  constexpr int32_t kFarthestDay = 100'000'000;
  std::vector<Predicate> ranges;
  for (const Datum& value : days) {
    const int64_t day = std::get<int32_t>(value);
    if (day < -kFarthestDay || day > kFarthestDay) return {};
    const auto test = [&](Op bound, int64_t at) {
      return Predicate::Test(bound, field_id, {at * kMicrosPerDay});
    };
    if (op == Op::kLt || op == Op::kGtEq) return test(op, day);
    if (op == Op::kLtEq) return test(Op::kLt, day + 1);
    if (op == Op::kGt) return test(Op::kGtEq, day + 1);
    if (op != Op::kEq && op != Op::kIn) return {};
    ranges.push_back(Predicate::Join(Op::kAnd, {test(Op::kGtEq, day), test(Op::kLt, day + 1)}));
  }
  return ranges.empty() ? Predicate() : Predicate::Join(Op::kOr, std::move(ranges));
}

class Converter {
 public:
  Converter(Database& database, Connection& connection,
            const std::shared_ptr<arrow::Schema>& schema, const OwnsReference& owns)
      : connection_(connection),
        schema_(*schema),
        no_rows_(database.AddSource(EmptySource(schema))),
        owns_(owns) {}

  // With `negated`, passes the rows for which `node` is false.
  Predicate Convert(const Json& node, bool negated) const {
    const std::string type = TextAt(node, "type");
    if (type == "OPERATOR_NOT") return Convert(node["children"][0], !negated);
    if (type == "CONJUNCTION_AND" || type == "CONJUNCTION_OR") {
      std::vector<Predicate> children;
      for (const Json& child : node["children"]) children.push_back(Convert(child, negated));
      return Predicate::Join(Negated(type == "CONJUNCTION_AND" ? Op::kAnd : Op::kOr, negated),
                             std::move(children));
    }
    if (type == "OPERATOR_IS_NULL" || type == "OPERATOR_IS_NOT_NULL") {
      return Test(Negated(Op::kIsNull, negated == (type == "OPERATOR_IS_NULL")),
                  node["children"][0], {});
    }
    if (type == "COMPARE_IN" || type == "COMPARE_NOT_IN") {
      const std::span<const Json> operands = node["children"].get_ref<const Json::array_t&>();
      return Test(Negated(Op::kIn, negated == (type == "COMPARE_IN")), operands[0],
                  operands.subspan(1));
    }
    if (type == "COMPARE_BETWEEN") return Between(node, negated);
    if (type == "COLUMN_REF") return Flag(node, !negated);
    if (type == "FUNCTION") return negated ? Predicate() : Prefix(node);
    const auto* const found = std::ranges::find(kComparisons, type, &PrunedComparison::type);
    if (found == kComparisons.end()) return {};
    return IsConstant(node["left"])
               ? Test(Negated(found->mirrored, negated), node["right"], {&node["left"], 1})
               : Test(Negated(found->op, negated), node["left"], {&node["right"], 1});
  }

 private:
  struct Operands {
    int field_id = 0;
    arrow::Type::type type = arrow::Type::NA;
    std::vector<Datum> literals;
    // The column is a timestamp that is cast to a date, and the literals are dates.
    bool by_day = false;

    Predicate Test(Op op, std::vector<Datum> values) const {
      return by_day ? OnDays(op, field_id, values)
                    : Predicate::Test(op, field_id, std::move(values));
    }
  };

  Predicate Test(Op op, const Json& column, std::span<const Json> constants) const {
    std::optional<Operands> bound = Bind(column, constants);
    return bound ? bound->Test(op, std::move(bound->literals)) : Predicate();
  }

  Predicate Between(const Json& node, bool negated) const {
    const auto bound = Bind(node["input"], std::to_array({node["lower"], node["upper"]}));
    if (!bound) return {};
    const auto side = [&](Op op, size_t literal) {
      return bound->Test(Negated(op, negated), {bound->literals[literal]});
    };
    return Predicate::Join(Negated(Op::kAnd, negated), {side(Op::kGtEq, 0), side(Op::kLtEq, 1)});
  }

  Predicate Flag(const Json& column, bool value) const {
    const auto bound = Bind(column, {});
    if (!bound || bound->type != arrow::Type::BOOL) return {};
    return Predicate::Test(Op::kEq, bound->field_id, {value});
  }

  Predicate Prefix(const Json& call) const {
    const std::string name = FunctionName(call);
    if ((name != "~~" && name != "starts_with") || call["children"].size() != 2) return {};
    const auto bound = Bind(call["children"][0], {&call["children"][1], 1});
    if (!bound || bound->type != arrow::Type::STRING) return {};
    std::string prefix = std::get<std::string>(bound->literals[0]);
    if (name == "~~") prefix.erase(std::min(prefix.find_first_of("%_\\"), prefix.size()));
    return Predicate::Test(Op::kStartsWith, bound->field_id, {std::move(prefix)});
  }

  const arrow::Field* FindColumn(const Json& node) const {
    if (TextAt(node, "class") != "COLUMN_REF") return nullptr;
    const auto parts = node["column_names"].get<std::vector<std::string>>();
    const auto is_named = [&](const std::shared_ptr<arrow::Field>& field) {
      return EqualsIgnoreAsciiCase(field->name(), parts.back());
    };
    if (!owns_(parts) || std::ranges::count_if(schema_.fields(), is_named) != 1) return nullptr;
    return std::ranges::find_if(schema_.fields(), is_named)->get();
  }

  std::optional<Operands> Bind(const Json& column, std::span<const Json> constants) const {
    const Json* const time = UnderDateCast(column);
    const arrow::Field* const field = FindColumn(time != nullptr ? *time : column);
    const std::optional<int> id = field != nullptr ? columnar::FieldId(*field) : std::nullopt;
    if (!id || field->type()->num_fields() > 0 || constants.size() > kMaxLiterals ||
        !std::ranges::all_of(constants, IsConstant)) {
      return std::nullopt;
    }
    if (time != nullptr && !IsInMicros(*field->type())) return std::nullopt;
    Operands bound{.field_id = *id, .type = field->type()->id(), .by_day = time != nullptr};
    if (!constants.empty()) bound.literals = Evaluate(*field, bound.by_day, constants);
    if (bound.literals.size() != constants.size()) return std::nullopt;
    return bound;
  }

  // COALESCE settles on the same type as a comparison does. Where that is the column's, the result
  // is just the value that DuckDB will compare. The other constants are left out.
  std::vector<Datum> Evaluate(const arrow::Field& field, bool by_day,
                              std::span<const Json> constants) const {
    Json select = ParseSelect(
        connection_, fmt::format("SELECT coalesce(first({}){}, 0) FROM {}",
                                 QuoteIdentifier(field.name()), by_day ? "::DATE" : "", no_rows_));
    const auto compared = by_day ? arrow::date32() : field.type();
    const Json call = std::exchange(select["select_list"], Json::array())[0];
    for (const Json& constant : constants) {
      select["select_list"].emplace_back(call)["children"][1] = constant;
    }
    std::vector<Datum> values;
    try {
      connection_.Query(ToSql(connection_, std::move(select)), {},
                        [&](const arrow::RecordBatch& row) {
                          for (const auto& array : row.columns()) {
                            if (!HasSameForm(*array->type(), *compared)) continue;
                            Datum value = columnar::DatumAt(*array, 0);
                            if (!IsNullOrNan(value)) values.push_back(std::move(value));
                          }
                          return false;
                        });
    } catch (const Error&) {
      return {};  // The query itself reports it, if it matters.
    }
    return values;
  }

  Connection& connection_;
  const arrow::Schema& schema_;
  std::string no_rows_;
  const OwnsReference& owns_;
};

}  // namespace

Predicate ToPruning(Database& database, Connection& connection,
                    const std::shared_ptr<arrow::Schema>& schema, const Json& condition,
                    const OwnsReference& owns) {
  return Converter(database, connection, schema, owns).Convert(condition, /*negated=*/false);
}

}  // namespace lakepact::sql
