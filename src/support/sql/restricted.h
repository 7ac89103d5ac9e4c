#pragma once

#include <set>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/sql/database.h"
#include "support/sql/trend.h"

namespace lakepact::codes {
/// A contract's SQL could reach beyond the rows being checked, or lakepact cannot give the answer
/// that the contract's server would.
inline constexpr Code kSqlRefused{"sql-refused"};
}  // namespace lakepact::codes

namespace lakepact::sql {

/// One SELECT or one expression that names no file, file function or setting.
struct RestrictedSql {
  /// Safe to put in parentheses inside a larger statement. Table names have lost their database
  /// and schema.
  std::string text;
  bool is_query = false;
  /// The known tables that it reads.
  std::set<std::string> tables;
  /// Every part of every column reference, in lower case.
  std::set<std::string> names;
  /// It takes columns by `*`, by pattern, by position, as a whole row or under new names.
  bool has_wildcard = false;
  /// It holds a subquery or a window, so its value for one row depends on the others.
  bool looks_at_other_rows = false;
  /// Its result is a count, or a calculation on counts, whatever the columns hold.
  bool only_counts = false;
  Trend trend = Trend::kUnknown;
};

/// Judges `text` by its parse tree, before anything is bound. It may read only `known_tables`,
/// which are in lower case.
/// Throws Error with kSqlRefused or kInvalidSql.
RestrictedSql ParseRestricted(Connection& connection, std::string_view text,
                              const std::set<std::string>& known_tables);

}  // namespace lakepact::sql
