#include "support/sql/find_trend.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "support/base/text.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

constexpr auto kRisingAggregates = std::to_array<std::string_view>(
    {"count", "count_star", "count_if", "countif", "approx_count_distinct", "sum", "max"});
constexpr auto kWanderingAggregates = std::to_array<std::string_view>(
    {"avg", "mean", "median", "mode", "quantile", "quantile_cont", "quantile_disc",
     "approx_quantile", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp"});
// Each keeps the order of its first argument's values.
constexpr auto kOrderKeepers = std::to_array<std::string_view>(
    {"round", "floor", "ceil", "ceiling", "trunc", "epoch", "epoch_ms", "nullif", "ifnull",
     "greatest", "least", "to_days", "to_hours", "to_minutes", "to_seconds"});
constexpr auto kClockReadings = std::to_array<std::string_view>(
    {"now", "today", "current_date", "current_timestamp", "get_current_timestamp"});

Trend Reversed(Trend trend) {
  if (trend == Trend::kRises) return Trend::kFalls;
  return trend == Trend::kFalls ? Trend::kRises : trend;
}

Trend TrendOfSum(Trend a, Trend b) {
  if (a == Trend::kUnknown || b == Trend::kUnknown) return Trend::kUnknown;
  if (a == Trend::kWanders || b == Trend::kWanders) return Trend::kWanders;
  if (a == Trend::kFixed) return b;
  return b == Trend::kFixed || a == b ? a : Trend::kUnknown;
}

Trend TrendOfTerm(const Json& term);

Trend TrendOfCall(const std::string& name, const Json& arguments) {
  if (std::ranges::contains(kRisingAggregates, name)) return Trend::kRises;
  if (name == "min") return Trend::kFalls;
  if (std::ranges::contains(kWanderingAggregates, name)) return Trend::kWanders;
  if (std::ranges::contains(kClockReadings, name)) return Trend::kFixed;
  if (arguments.empty()) return Trend::kUnknown;
  const Trend first = TrendOfTerm(arguments[0]);
  if (std::ranges::contains(kOrderKeepers, name)) return first;
  if (arguments.size() < 2) return Trend::kUnknown;
  const Trend second = TrendOfTerm(arguments[1]);
  if (name == "+" || name == "*") return TrendOfSum(first, second);
  if (name == "-") return TrendOfSum(first, Reversed(second));
  if (name == "/" || name == "//") {
    if (first == Trend::kUnknown || second == Trend::kUnknown) return Trend::kUnknown;
    return second == Trend::kFixed ? first : Trend::kWanders;
  }
  if ((name == "date_diff" || name == "datediff") && arguments.size() == 3) {
    return TrendOfSum(TrendOfTerm(arguments[2]), Reversed(second));
  }
  return Trend::kUnknown;
}

Trend TrendOfComparison(const Json& term) {
  const std::string type = TextAt(term, "type");
  const Trend excess = TrendOfSum(TrendOfTerm(term["left"]), Reversed(TrendOfTerm(term["right"])));
  if (type.starts_with("COMPARE_GREATERTHAN")) return excess;
  return type.starts_with("COMPARE_LESSTHAN") ? Reversed(excess) : Trend::kUnknown;
}

Trend TrendOfTerm(const Json& term) {
  const std::string kind = TextAt(term, "class");
  if (kind == "CONSTANT") return Trend::kFixed;
  if (kind == "CAST") return TrendOfTerm(term["child"]);
  if (kind == "FUNCTION") return TrendOfCall(FunctionName(term), term["children"]);
  if (kind == "COMPARISON") return TrendOfComparison(term);
  if (TextAt(term, "type") == "OPERATOR_COALESCE") return TrendOfTerm(term["children"][0]);
  if (TextAt(term, "subquery_type") == "SCALAR") return FindTrend(term["subquery"]["node"]);
  // DuckDB parses `current_date` as the name of a column.
  if (kind == "COLUMN_REF" &&
      std::ranges::contains(kClockReadings,
                            AsciiLower(term["column_names"].back().get<std::string>()))) {
    return Trend::kFixed;
  }
  return Trend::kUnknown;
}

}  // namespace

Trend FindTrend(const Json& select) {
  if (TextAt(select, "type") != "SELECT_NODE" || select["select_list"].size() != 1)
    return Trend::kUnknown;
  return TrendOfTerm(select["select_list"][0]);
}

}  // namespace lakepact::sql
