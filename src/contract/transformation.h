#pragma once

// The steps that reshape rows before and after the rules. The reader has resolved every alias and
// filled in every default. A Node holds a typed scalar, or is absent. SQL is in DuckDB's dialect
// and calls the rows so far `source`.

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "support/base/node.h"

namespace lakepact::contract {

/// Before or after good rows are split from bad ones.
enum class Phase { kPre, kPost };

namespace step {

using Columns = std::vector<std::string>;
/// In the contract's order.
template <typename Value>
using Pairs = std::vector<std::pair<std::string, Value>>;

struct Sql {
  std::string query;
  bool operator==(const Sql&) const = default;
};

struct Rename {
  /// The old name, then the new one.
  Pairs<std::string> names;
  bool operator==(const Rename&) const = default;
};

struct Derive {
  std::string output;
  std::string expression;
  /// The contract gives no `sql_duckdb`, so the expression may be in Spark's dialect.
  bool spark_dialect = false;
  bool operator==(const Derive&) const = default;
};

struct Filter {
  std::string predicate;
  bool operator==(const Filter&) const = default;
};

/// Keeps the first row of each key in the given order. Also stands for `deduplicate_by_latest`.
struct Deduplicate {
  Columns key;
  Columns sort_by;
  bool descending = true;
  /// A row with a null in its key is never collapsed: it is quarantined, or with this kept.
  bool keep_null_keys = false;
  bool operator==(const Deduplicate&) const = default;
};

struct Select {
  Columns columns;
  bool operator==(const Select&) const = default;
};

struct Drop {
  Columns columns;
  bool operator==(const Drop&) const = default;
};

struct Cast {
  /// The column, then a name that `lakelogic::ParseType` knows.
  Pairs<std::string> types;
  bool operator==(const Cast&) const = default;
};

struct Trim {
  enum class Side { kBoth, kLeft, kRight };
  Columns columns;
  Side side = Side::kBoth;
  bool operator==(const Trim&) const = default;
};

/// `lower` and `upper`.
struct ChangeCase {
  Columns columns;
  bool upper = false;
  bool operator==(const ChangeCase&) const = default;
};

struct Coalesce {
  Columns inputs;
  std::string output;
  Node fallback;
  bool operator==(const Coalesce&) const = default;
};

struct MapValues {
  std::string input;
  std::string output;
  Pairs<Node> mapping;
  /// If absent, a value that is not mapped stays.
  Node fallback;
  bool operator==(const MapValues&) const = default;
};

/// The rows of `link` whose `link_key` equals our `column`.
struct Match {
  std::string link;
  std::string column;
  std::string link_key;
  bool operator==(const Match&) const = default;
};

struct Lookup {
  Match match;
  std::string link_column;
  std::string output;
  Node fallback;
  bool operator==(const Lookup&) const = default;
};

struct Join {
  enum class Kind { kLeft, kInner, kRight, kFull };
  Match match;
  Kind kind = Kind::kLeft;
  Columns link_columns;
  std::string prefix;
  Pairs<Node> fallbacks;
  bool operator==(const Join&) const = default;
};

struct Split {
  std::string input;
  std::string output;
  std::string delimiter;
  bool operator==(const Split&) const = default;
};

struct Explode {
  std::string input;
  std::string output;
  bool operator==(const Explode&) const = default;
};

struct JsonExtract {
  std::string input;
  std::string output;
  std::string path;
  /// As in Cast; empty for text.
  std::string type;
  bool operator==(const JsonExtract&) const = default;
};

struct Bucket {
  /// A value belongs to the first bin whose given limits it all meets.
  struct Bin {
    std::string label;
    Node less, at_most, greater, at_least, equal;
    bool operator==(const Bin&) const = default;
  };
  std::string input;
  std::string output;
  std::vector<Bin> bins;
  Node fallback;
  bool operator==(const Bucket&) const = default;
};

struct DateDiff {
  std::string from;
  std::string to;
  std::string output;
  /// seconds, minutes, hours, days, weeks, months or years.
  std::string unit;
  bool operator==(const DateDiff&) const = default;
};

struct DateRangeExplode {
  std::string start;
  /// Empty for today.
  std::string end;
  std::string output;
  /// Such as `1d`.
  std::string interval;
  bool operator==(const DateRangeExplode&) const = default;
};

struct Rollup {
  Columns group_by;
  /// The output column, then its SQL.
  Pairs<std::string> aggregations;
  /// What identifies an input row, as columns or as SQL. If either is given, each group lists its
  /// rows in `keys_output` and counts them in `count_output`.
  Columns keys;
  std::string key_expression;
  std::string keys_output;
  std::string count_output;
  bool distinct = true;
  bool operator==(const Rollup&) const = default;
};

struct Pivot {
  Columns group_by;
  std::string name_column;
  /// The column, then the function that aggregates it.
  Pairs<std::string> measures;
  /// The values of `name_column` that become columns.
  std::vector<Node> values;
  Pairs<std::string> aliases;
  Node fallback;
  std::string separator;
  std::string name_template;
  bool operator==(const Pivot&) const = default;
};

struct Unpivot {
  Columns keep;
  Columns inputs;
  std::string name_output;
  std::string value_output;
  Pairs<std::string> aliases;
  bool include_nulls = false;
  bool operator==(const Unpivot&) const = default;
};

using Operation =
    std::variant<Sql, Rename, Derive, Filter, Deduplicate, Select, Drop, Cast, Trim, ChangeCase,
                 Coalesce, MapValues, Lookup, Join, Split, Explode, JsonExtract, Bucket, DateDiff,
                 DateRangeExplode, Rollup, Pivot, Unpivot>;

}  // namespace step

struct Transformation {
  /// The operation's key in the contract, such as `derive`.
  std::string keyword;
  step::Operation operation;
  /// As declared. LakeLogic runs some operations before the rules whatever this says.
  Phase phase = Phase::kPost;
  Origin origin;
  bool operator==(const Transformation&) const = default;
};

}  // namespace lakepact::contract
