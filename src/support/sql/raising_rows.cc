#include "support/sql/raising_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/base/text.h"
#include "support/sql/batch_query.h"
#include "support/sql/replay.h"
#include "support/sql/row_parts.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

// The rows that are yet to be judged. Each connection has its own temporary tables.
constexpr std::string_view kTable = "_lakepact_unjudged";
constexpr std::string_view kId = "_lakepact_id";
constexpr std::string_view kPage = "_lakepact_page";
// The rows of a page are held outside the engine's memory limit.
constexpr int64_t kPageRows = 1 << 17;

// The columns that `expression` reads, as SQL. With fewer columns, more rows are equal in all of
// them.
std::string ColumnsRead(const IdentifiedRows& rows, const Json& expression) {
  const std::set<std::string> names = NamesIn(expression);
  const bool reads_all = names.contains("*") || names.contains(AsciiLower(rows.alias) + ".*");
  std::vector<std::string> columns;
  for (const std::string& name : rows.columns) {
    if (reads_all || names.contains(AsciiLower(name))) columns.push_back(QuoteIdentifier(name));
  }
  return columns.empty() ? "true AS _lakepact_none" : fmt::to_string(fmt::join(columns, ", "));
}

class Finder {
 public:
  Finder(Connection& connection, const IdentifiedRows& rows, const std::string& expression)
      : connection_(connection),
        rows_(rows),
        expression_(expression),
        from_(fmt::format("FROM {} AS {}", kTable, QuoteIdentifier(rows.alias))) {}

  std::vector<int64_t> Find() && {
    const Json tree = ParseExpression(connection_, expression_);
    const int64_t count = Load(ColumnsRead(rows_, tree));
    for (const std::string& condition : LikelyErrors(connection_, tree)) TakeAtOnce(condition);
    for (int64_t page = 0; page <= count / kPageRows; ++page) {
      ids_.append_range(Replay(fmt::format("{} = {}", kPage, page)));
    }
    connection_.Execute(fmt::format("DROP TABLE {}", kTable));
    std::ranges::sort(ids_);
    return std::move(ids_);
  }

 private:
  int64_t Load(const std::string& columns) {
    return Select(fmt::format("CREATE OR REPLACE TEMP TABLE {} AS SELECT {} AS {}, "
                              "row_number() OVER () // {} AS {}, {} FROM ({})",
                              kTable, QuoteIdentifier(rows_.id), kId, kPageRows, kPage, columns,
                              rows_.query))
        .at(0);
  }

  // A query for each row that raises would be slow where many do. So the rows that `condition`
  // picks are taken together, once one of them has shown that the error is real.
  void TakeAtOnce(const std::string& condition) {
    std::vector<int64_t> picked;
    try {
      picked = Select(fmt::format("SELECT {} {} WHERE {}", kId, from_, Whole(condition)));
    } catch (const Error& error) {
      if (error.code() != codes::kQueryFailed && error.code() != codes::kInvalidSql) throw;
    }
    if (picked.empty() || Replay(fmt::format("{} = {}", kId, picked.front())).empty()) return;
    connection_.Execute(fmt::format("DELETE {} WHERE {}", from_, Whole(condition)));
    ids_.append_range(picked);
  }

  // Keeps the optimizer from splitting a condition and reordering its parts.
  static std::string Whole(const std::string& condition) {
    return fmt::format("coalesce({}, false)", condition);
  }

  // Rows that are alike are tried once.
  std::vector<int64_t> Replay(const std::string& filter) {
    const std::string groups =
        fmt::format("SELECT list({0}), * EXCLUDE ({0}, {1}) {2} WHERE {3} GROUP BY ALL", kId, kPage,
                    from_, filter);
    return ReplayForErrors(connection_, groups, rows_.alias, expression_);
  }

  std::vector<int64_t> Select(const std::string& query) {
    std::vector<int64_t> values;
    ForEachPosition(connection_, query, [&](int64_t value) { values.push_back(value); });
    return values;
  }

  Connection& connection_;
  const IdentifiedRows& rows_;
  const std::string& expression_;
  std::string from_;
  std::vector<int64_t> ids_;
};

}  // namespace

std::vector<int64_t> FindRaisingRows(Connection& connection, const IdentifiedRows& rows,
                                     const std::string& expression) {
  return Finder(connection, rows, expression).Find();
}

}  // namespace lakepact::sql
