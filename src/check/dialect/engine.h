#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "check/dialect/value.h"
#include "support/sql/database.h"

namespace lakepact::dialect {

struct Column {
  std::string name;
  SqlType type;
  /// The table stores it as another type than `type`, which is the server's.
  bool needs_cast = false;
};

/// What translated SQL needs from DuckDB: the types of expressions, and functions of our own.
/// There is one for a database. Not thread-safe.
class Engine {
 public:
  /// `connection` outlives it.
  explicit Engine(sql::Connection& connection) : connection_(connection) {}

  /// The columns of a query, which is not run. Throws Error with kInvalidSql.
  const std::vector<Column>& Describe(const std::string& query);

  /// Defines the function `name(text)`, unless it is defined already.
  void Define(const std::string& name, const std::shared_ptr<arrow::DataType>& result,
              sql::ColumnFunction function);

 private:
  sql::Connection& connection_;
  std::map<std::string, std::vector<Column>> described_;
  std::set<std::string> defined_;
};

}  // namespace lakepact::dialect
