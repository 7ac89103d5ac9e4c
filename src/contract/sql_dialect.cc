#include "contract/sql_dialect.h"

#include <fmt/format.h>
#include <algorithm>

#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

// The other types of server that run SQL.
constexpr std::string_view kOtherDatabases =
    "clickhouse cloudsql db2 denodo dremio exasol hana hive impala informix ingres teradata "
    "vectorwise vertica zen";

bool IsOtherDatabase(std::string_view type) {
  return FindName(type, Split(kOtherDatabases, ' ')).has_value();
}

}  // namespace

bool SqlDialect::has_backslash_escapes() const {
  using enum System;
  return system == kRedshift || system == kBigQuery || system == kSnowflake || system == kMySql ||
         system == kDatabricks;
}

SqlDialect DialectOf(std::span<const Server> servers, std::string_view declared) {
  const System system = declared.empty() ? SystemOf(servers) : SystemNamed(declared);
  const auto is_mariadb = [](std::string_view type) {
    return EqualsIgnoreAsciiCase(type, "mariadb");
  };
  if (system == System::kMySql &&
      (declared.empty() ? std::ranges::any_of(servers, is_mariadb, &Server::type)
                        : is_mariadb(declared))) {
    return {.system = system, .name = "MariaDB", .is_mariadb = true};
  }
  if (system != System::kNone) return {.system = system, .name = std::string(NameOf(system))};
  if (!declared.empty()) return {.system = System::kNone, .name = std::string(declared)};
  for (const Server& server : servers) {
    if (IsOtherDatabase(server.type)) return {.system = System::kNone, .name = server.type};
  }
  return {};
}

SqlDialect DialectOf(const Contract& contract, const Rule& rule) {
  if (rule.native) return {};
  return DialectOf(contract.servers, Either(odcs::FindCustom(rule.carried, kDialectKey),
                                            odcs::FindCustom(contract.carried, kDialectKey))
                                         .text());
}

void CheckDialect(const Node& declared, Reader& reader) {
  const std::string name = reader.Text(declared);
  if (name.empty() || SystemNamed(name) != System::kNone || IsOtherDatabase(name)) return;
  reader.Fail(declared, codes::kInvalidValue, fmt::format("\"{}\" is not a dialect of SQL", name),
              "name a type of server, such as duckdb, postgres or snowflake");
}

}  // namespace lakepact::contract
