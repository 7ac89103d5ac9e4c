#include "check/dialect/systems.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/base/text.h"
#include "support/sql/restricted.h"

namespace lakepact::dialect {
namespace {

constexpr std::string_view kUseDuckDb =
    "write the rule in DuckDB's SQL and give it the custom property lakepact.dialect: duckdb";

}  // namespace

void Dialect::Refuse(std::string_view what, std::string_view way) const {
  throw Error(codes::kSqlRefused,
              fmt::format("lakepact cannot give {}'s answer for {}", dialect_.name, what),
              fmt::format("{}, or {}", way.empty() ? "put it another way" : way, kUseDuckDb));
}

void Dialect::Break(std::string_view word) const {
  throw Error(codes::kInvalidSql,
              word.empty() ? "the SQL ends too early"
                           : fmt::format("the SQL breaks at \"{:.40}\", as far as lakepact reads "
                                         "{}'s dialect",
                                         word, dialect_.name),
              fmt::format("correct it, or {}", kUseDuckDb));
}

}  // namespace lakepact::dialect
