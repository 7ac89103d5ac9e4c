#pragma once

// A rule's SQL, written for the contract's server, as DuckDB's SQL that gives the same answer.

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>

#include "check/dialect/engine.h"
#include "check/dialect/syntax.h"
#include "check/dialect/systems.h"
#include "check/dialect/words.h"

namespace lakepact::dialect {

/// The tables that SQL may name. Every name is in lower case.
struct Tables {
  std::set<std::string> known;
  /// The table whose columns an expression outside any query reads, and its other name.
  std::string own;
  std::string own_synonym;
  /// The `physicalType` of a table's column, or empty.
  std::function<std::string(const std::string& table, const std::string& column)> physical_type;

  /// The known table that the last parts of `path` name.
  std::optional<std::string> Find(const Path& path) const;
};

/// One query or one expression. Whatever lakepact does not know the server's meaning of, it refuses
/// by throwing Error with kSqlRefused or kInvalidSql.
class Statement {
 public:
  /// `tables` outlives it.
  Statement(std::string_view sql, contract::SqlDialect dialect, const Placeholders& placeholders,
            const Tables& tables);

  /// The known tables that it names. The engine must have them all before `Translate`.
  const std::set<std::string>& tables_read() const { return read_; }

  std::string Translate(Engine& engine) const;

 private:
  Dialect dialect_;
  const Tables& tables_;
  std::variant<Query, Term> tree_;
  std::set<std::string> read_;
};

}  // namespace lakepact::dialect
