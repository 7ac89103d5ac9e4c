#pragma once

// DuckDB's parse trees, as JSON.

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/json.h"
#include "support/sql/database.h"

namespace lakepact::sql {

/// Has `statements`, or else `error` is true. Throws Error with kInvalidSql for an infinite number.
Json ParseTree(Connection& connection, const std::string& sql);

bool IsSyntaxError(const Json& tree);

/// The query node of SQL that is known to be one SELECT.
Json ParseSelect(Connection& connection, const std::string& sql);

/// A query node as SQL of the same meaning.
std::string ToSql(Connection& connection, Json select);
std::string ExpressionToSql(Connection& connection, const Json& expression);

/// The tree of one expression, with a copy of `arguments[0]` in the place of `$1`, and so on.
Json ParseExpression(Connection& connection, std::string_view sql,
                     const std::vector<Json>& arguments = {});

/// Empty unless `node` has text under `key`.
std::string TextAt(const Json& node, std::string_view key);
/// Whether `node` has something other than null or an empty collection under `key`.
bool HasItems(const Json& node, std::string_view key);
/// In lower case; empty unless `node` is a call.
std::string FunctionName(const Json& node);

/// Visits `node` and all that it holds.
void ForEachObject(const Json& node, const std::function<void(const Json&)>& visit);

/// Whether `node` can move a value to another name without spelling both, as a UNION can.
bool MovesValues(const Json& node);

/// Whether the table function of this lower-case name reads nothing but its arguments.
bool IsPureTableFunction(std::string_view name);

}  // namespace lakepact::sql
