#pragma once

// The tree of the SQL that lakepact reads in other systems' dialects.

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lakepact::dialect {

/// The parts of a name such as `sales.orders`.
using Path = std::vector<std::string>;

struct Query;
struct Window;

/// An expression.
struct Term {
  enum class Kind {
    kNumber,
    kString,
    kColumn,
    /// `*`, or `orders.*`.
    kStar,
    /// A function, an operator or a construct such as CASE, under a name in lower case.
    kCall,
    /// `text` is the type, in lower case. The arguments are the value, then the type's numbers.
    kCast,
    kTryCast,
    /// `text` is `value`, `exists`, or `in`, which has the value to look for as its argument.
    kQuery,
  };

  Kind kind = Kind::kCall;
  std::string text;
  Path path;
  std::vector<Term> arguments;
  bool distinct = false;
  std::shared_ptr<const Term> filter;
  std::shared_ptr<const Window> window;
  std::shared_ptr<const Query> query;
  /// How many terms it is made of, and how deep they lie.
  size_t size = 1;
  size_t depth = 1;
};

struct Ordering {
  Term term;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct Window {
  std::vector<Term> partition_by;
  std::vector<Ordering> order_by;
  /// Such as `ROWS BETWEEN 1 PRECEDING AND CURRENT ROW`; may be empty.
  std::string frame;
};

/// One item of a FROM clause: a table, a query or the elements of an array.
struct Source {
  /// What joins it to the items before it, such as `,` or `LEFT JOIN`.
  std::string join;
  Path table;
  std::shared_ptr<const Query> query;
  std::optional<Term> array;
  std::string alias;
  std::vector<std::string> column_aliases;
  std::optional<Term> on;
  std::vector<std::string> using_columns;
};

struct Select {
  struct Item {
    Term term;
    std::string alias;
  };

  bool distinct = false;
  std::vector<Item> items;
  std::vector<Source> from;
  std::optional<Term> where;
  std::vector<Term> group_by;
  /// GROUP BY ALL: by each item that holds no aggregate.
  bool groups_by_all = false;
  std::optional<Term> having;
  std::optional<Term> qualify;
};

struct Query {
  /// The named queries of WITH, each under its alias.
  std::vector<Source> with;
  std::vector<Select> selects;
  /// Between each two selects, such as `UNION ALL`.
  std::vector<std::string> operations;
  std::vector<Ordering> order_by;
  /// Digits, or empty.
  std::string limit;
  std::string offset;
};

}  // namespace lakepact::dialect
