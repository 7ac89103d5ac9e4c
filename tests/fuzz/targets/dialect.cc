// A rule's SQL. The first byte picks the server whose dialect it is in.

#include <array>
#include <optional>

#include "check/dialect/parser.h"
#include "fuzz/target.h"

namespace lakepact::fuzz {
namespace {

constexpr auto kServers =
    std::to_array<std::string_view>({"postgres", "redshift", "bigquery", "snowflake", "sqlserver",
                                     "mysql", "oracle", "databricks", "trino", "db2"});

std::optional<dialect::Path> FillPlaceholder(std::string_view name) {
  if (name == "object") return dialect::Path{"sales", "orders"};
  return name == "property" ? std::optional(dialect::Path{"amount"}) : std::nullopt;
}

}  // namespace

void Try(std::string_view input) {
  if (input.empty()) return;
  const std::string_view server = kServers[static_cast<uint8_t>(input[0]) % kServers.size()];
  const dialect::Dialect dialect(contract::DialectOf({}, server));
  dialect::Parser parser(input.substr(1), dialect, FillPlaceholder);
  parser.Parse();
  for (const dialect::Path& table : parser.tables()) Expect(!table.empty(), "a table has a name");
}

std::vector<std::string> Seeds() {
  static constexpr std::string_view kRules[] = {
      "SELECT COUNT(*) FILTER (WHERE {property} ~* '^a\\d') / 2 FROM {object} o -- why\n;",
      "WITH x(k) AS (SELECT n::numeric(10, 2) FROM t) SELECT TOP 1 k FROM x ORDER BY 1 DESC",
      "SELECT a.* FROM `p-1.d.t` a LEFT JOIN [dbo].[u] b USING (id), UNNEST(a.tags) AS tag",
      "SELECT SUM(n) OVER (PARTITION BY s ORDER BY d ROWS 1 PRECEDING) FROM t QUALIFY n > 1",
      "SELECT 1 FROM (VALUES (1, 'a')) v(n, s) GROUP BY ALL UNION ALL SELECT 2 LIMIT 1 OFFSET 2",
      "CASE n WHEN 1 THEN E'a\\n' ELSE $$b$$ || N'c' || r\"\\d\" END NOT LIKE 'a%' ESCAPE '#'",
      "d + INTERVAL '1' day BETWEEN DATE '2024-01-01' AND CONVERT(date, ts) /* remark */",
      "s NOT ILIKE ANY (ARRAY['a', 'b']) OR n IN UNNEST(v) OR SPLIT(s)[SAFE_OFFSET(0)] IS NULL",
      "TRIM(LEADING 'x' FROM SUBSTRING(s FROM 1 FOR 2)) = ANY (SELECT EXTRACT(day FROM d) FROM t)"};
  std::vector<std::string> seeds;
  seeds.reserve(kServers.size() * std::size(kRules));
  for (size_t server = 0; server < kServers.size(); ++server) {
    for (const std::string_view rule : kRules) {
      seeds.push_back(static_cast<char>(server) + std::string(rule));
    }
  }
  return seeds;
}

}  // namespace lakepact::fuzz
