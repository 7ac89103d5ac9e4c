#pragma once

// Who wrote the text in a column. Under a decimal comma the input's `1.255` is 1255, but SQL and
// JSON write 1.255 that way, and a link has a spelling of its own.

#include <compare>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/node.h"
#include "support/sql/database.h"

namespace lakepact::transform {

struct LinkColumn {
  std::string link;
  std::string name;

  friend auto operator<=>(const LinkColumn&, const LinkColumn&) = default;
};

/// What a column's values may hold when they are taken as text. With no flag set, they hold no
/// number that a decimal comma could change.
struct Provenance {
  void Merge(const Provenance& other);

  bool has_points() const { return of_sql || of_json; }
  /// All its numbers are spelt as the input's are.
  bool is_input() const { return of_input && !has_points(); }
  /// All its numbers have a decimal point.
  bool is_printed() const { return !of_input && has_points(); }
  /// As JSON, it spells the numbers in its strings as the input does.
  bool has_input_strings() const { return of_input && !of_sql; }

  /// Text of the input.
  bool of_input = false;
  /// A number as SQL prints it.
  bool of_sql = false;
  /// One of JSON's own numbers, or a number inside a nested value.
  bool of_json = false;
  /// In lower case, the source's columns whose text it may hold.
  std::set<std::string> source_columns;
  /// The columns whose values it may hold.
  std::set<LinkColumn> link_columns;
};

/// What is left of `provenance` in a value of this SQL type.
Provenance AsType(Provenance provenance, std::string_view type);

/// That of a scalar of the contract.
Provenance OfLiteral(const Node& value);

/// By a table's name and then by a column's, both in lower case. The rows so far are the table "".
using Provenances = std::map<std::string, std::map<std::string, Provenance>>;

/// These go by the parse tree. Where that cannot tell, the text may be the input's or SQL's.
Provenance TraceExpression(sql::Connection& connection, std::string_view expression,
                           const Provenances& tables);
std::vector<Provenance> TraceQuery(sql::Connection& connection, const std::string& query,
                                   const std::vector<std::string>& outputs,
                                   const Provenances& tables);

}  // namespace lakepact::transform
