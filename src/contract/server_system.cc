#include "contract/server_system.h"

#include <algorithm>

#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

struct Row {
  System system;
  std::string_view name;
  std::string_view types;
};

constexpr Row kSystems[] = {
    {System::kDuckDb, "DuckDB", "duckdb"},
    {System::kPostgres, "PostgreSQL", "postgres postgresql"},
    {System::kRedshift, "Redshift", "redshift"},
    {System::kBigQuery, "BigQuery", "bigquery"},
    {System::kSnowflake, "Snowflake", "snowflake"},
    {System::kSqlServer, "SQL Server", "sqlserver mssql synapse"},
    {System::kMySql, "MySQL", "mysql mariadb"},
    {System::kOracle, "Oracle", "oracle"},
    {System::kDatabricks, "Databricks", "databricks spark"},
    {System::kTrino, "Trino", "trino athena presto"},
};

}  // namespace

System SystemNamed(std::string_view type) {
  for (const Row& row : kSystems) {
    if (FindName(type, Split(row.types, ' '))) return row.system;
  }
  return System::kNone;
}

System SystemOf(std::span<const Server> servers) {
  System first = System::kNone;
  System production = System::kNone;
  for (const Server& server : servers) {
    const System system = SystemNamed(server.type);
    if (system == System::kNone) continue;
    if (first == System::kNone) first = system;
    if (production == System::kNone && odcs::IsProduction(server)) production = system;
  }
  return production == System::kNone ? first : production;
}

std::string_view NameOf(System system) {
  const auto* const found = std::ranges::find(kSystems, system, &Row::system);
  return found == std::end(kSystems) ? "" : found->name;
}

}  // namespace lakepact::contract
