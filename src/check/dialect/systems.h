#pragma once

// Sets of database systems, for the tables that say what SQL means to each.

#include <cstdint>
#include <string_view>
#include <utility>

#include "contract/sql_dialect.h"

namespace lakepact::dialect {

using Systems = uint32_t;

constexpr Systems Only(contract::System system) { return 1U << std::to_underlying(system); }

inline constexpr Systems kPostgres = Only(contract::System::kPostgres);
inline constexpr Systems kRedshift = Only(contract::System::kRedshift);
inline constexpr Systems kBigQuery = Only(contract::System::kBigQuery);
inline constexpr Systems kSnowflake = Only(contract::System::kSnowflake);
inline constexpr Systems kSqlServer = Only(contract::System::kSqlServer);
inline constexpr Systems kMySql = Only(contract::System::kMySql);
inline constexpr Systems kOracle = Only(contract::System::kOracle);
inline constexpr Systems kDatabricks = Only(contract::System::kDatabricks);
inline constexpr Systems kTrino = Only(contract::System::kTrino);
/// Any other database. It gets only the SQL whose meaning is not in doubt.
inline constexpr Systems kUnknown = Only(contract::System::kNone);
inline constexpr Systems kAll = ~Systems{0};
inline constexpr Systems kKnown = ~kUnknown;

/// A dialect that is being translated.
class Dialect {
 public:
  explicit Dialect(contract::SqlDialect dialect) : dialect_(std::move(dialect)) {}

  bool Is(Systems systems) const { return (Only(dialect_.system) & systems) != 0; }
  bool has_backslash_escapes() const { return dialect_.has_backslash_escapes(); }
  /// Whether 'a' and 'a ' are equal.
  bool ignores_end_spaces() const { return Is(kRedshift | kSqlServer) || dialect_.is_mariadb; }

  /// Throws Error with kSqlRefused, which says that the server's answer for `what` is not known.
  [[noreturn]] void Refuse(std::string_view what, std::string_view way = {}) const;
  /// Throws Error with kInvalidSql, for SQL that is not understood at `word`.
  [[noreturn]] void Break(std::string_view word) const;

 private:
  contract::SqlDialect dialect_;
};

}  // namespace lakepact::dialect
