#pragma once

// What a condition does with each column, going by its syntax alone. Both functions throw Error
// with kInvalidSql unless the text is one expression.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::sql {

/// A field's path is in lower case, such as `card.number`, or `emails[]` for the elements that
/// `list_contains` tests.
struct ConditionParts {
  /// Safe to put in parentheses.
  std::string text;
  /// Tested with `=`, `<>` or `IN` against constants, or for null.
  std::set<std::string> compared;
  /// Used in any other way.
  std::set<std::string> computed;
  /// The text that a path is wanted to equal.
  std::multimap<std::string, std::string> wanted;
  /// It takes columns without naming them.
  bool has_wildcard = false;
  /// Whenever the condition is not null for a row, it would give the same result with any value in
  /// place of that row's nulls.
  bool is_strict = true;

  /// The top-level columns that it names.
  std::set<std::string> Columns() const;
};

ConditionParts SplitCondition(std::string_view text);

/// Gives the values that stand for a constant in the field at a path; none to leave it as it is.
using Respell = std::function<std::vector<std::string>(const std::string&, const std::string&)>;

/// The condition, with its comparisons for equality testing those values instead.
std::string RespellCondition(std::string_view text, const Respell& respell);

}  // namespace lakepact::sql
