#pragma once

// The pieces of SQL that steps and links are made of.

#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "support/base/node.h"
#include "support/sql/database.h"

namespace lakepact::cast {
class NumberMarks;
}

namespace lakepact::transform {

inline constexpr std::string_view kText = "VARCHAR";

std::string QuoteText(std::string_view text);

/// A scalar of the contract, as a number, a boolean or text; NULL if it is absent.
std::string Literal(const Node& value);
/// The same, but always text.
std::string TextLiteral(const Node& value);

/// An expression of the SQL type `type` as text. Nested values become JSON.
std::string AsText(std::string_view expression, std::string_view type);

struct Described {
  std::string name;
  /// As SQL spells it.
  std::string type;
};

/// Binds a query without running it. Throws Error with kInvalidSql.
std::vector<Described> Describe(sql::Connection& connection, const std::string& query);

/// Whether a statement binds.
bool Binds(sql::Connection& connection, const std::string& statement);

/// SQL functions of text, which cast as a run does: exactly or not at all.
struct Conversion {
  /// Gives the typed value, or null.
  std::string cast;
  /// Says whether the text is no value of the type.
  std::string fails;
  /// Says whether the cast drops the value of an undeclared property. Empty if it never does.
  std::string drops;
};

/// `marks`, unless it is null, sees what is cast and outlives the connection.
Conversion AddConversion(sql::Connection& connection, contract::Field field,
                         cast::NumberMarks* marks = nullptr);

/// Defines the functions of Spark that LakeLogic's own DuckDB engine accepts.
void AddSparkFunctions(sql::Connection& connection);

}  // namespace lakepact::transform
