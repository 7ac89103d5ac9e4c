#include "check/transform/links.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/transform/dialect.h"
#include "support/base/origin.h"
#include "support/base/text.h"
#include "support/sql/batch_query.h"
#include "support/sql/restricted.h"

namespace lakepact::transform {
namespace {

using sql::QuoteIdentifier;

// What the link's `query` or `filter` keeps of the table that bears its name.
std::string Subset(const contract::Link& link, sql::Connection& connection) {
  constexpr std::string_view kSelf = "{link}";
  const std::string name = QuoteIdentifier(link.name);
  if (link.query.empty() && link.filter.empty()) return "FROM " + name;
  std::string text = link.query.empty() ? link.filter : link.query;
  for (size_t at = 0; (at = text.find(kSelf, at)) != std::string::npos; at += name.size()) {
    text.replace(at, kSelf.size(), name);
  }
  const sql::RestrictedSql parsed = sql::ParseRestricted(connection, text, {AsciiLower(link.name)});
  if (parsed.is_query == link.query.empty()) {
    throw Error(codes::kInvalidSql, "its query must be a SELECT, and its filter a condition");
  }
  return parsed.is_query ? parsed.text : fmt::format("FROM {} WHERE ({})", name, parsed.text);
}

}  // namespace

void Links::Add(const contract::Link& link, std::unique_ptr<source::Source> rows,
                Diagnostics& findings) {
  Entry entry{.link = link, .rows = std::move(rows)};
  entry.columns = Conclude(Survey{*entry.rows, {}, {}, [] {}}.Run());
  try {
    if (entry.columns.empty()) throw Error(codes::kInvalidSql, "it has no columns");
    sql::Database database({});
    sql::Connection connection(database);
    const std::string scan = CreateView(entry, database, connection);
    sql::ForEachPosition(
        connection,
        fmt::format("SELECT {0} FROM {1} WHERE coalesce({2}, {3}) IS NOT NULL ORDER BY 1 LIMIT 1",
                    sql::kPosition, scan, kMalformed, kUnreadable),
        [&](int64_t position) {
          throw Error(
              codes::kInvalidSql,
              fmt::format("record {} of {} cannot be read", position % (int64_t{1} << kInputShift),
                          entry.rows->inputs()[position >> kInputShift].path),
              "mend it: reference data has no quarantine");
        });
    entries_.push_back(std::move(entry));
  } catch (const Error& error) {
    if (error.code() != codes::kInvalidSql && error.code() != codes::kSqlRefused) throw;
    Diagnostic finding = error.diagnostic();
    finding.message = fmt::format("the link \"{}\": {}", link.name, finding.message);
    findings.Add(At(link.origin, std::move(finding)));
  }
}

void Links::Attach(sql::Database& database, sql::Connection& connection) const {
  for (const Entry& entry : entries_) CreateView(entry, database, connection);
}

std::set<std::string> Links::names() const {
  std::set<std::string> names;
  for (const Entry& entry : entries_) names.insert(AsciiLower(entry.link.name));
  return names;
}

std::string Links::CreateView(const Entry& entry, sql::Database& database,
                              sql::Connection& connection) {
  std::string scan = database.AddSource(Intake(*entry.rows, entry.columns, [] {}));
  std::vector<std::string> typed;
  typed.reserve(entry.columns.size());
  for (const SourceColumn& column : entry.columns) {
    typed.push_back(
        fmt::format("{0}({1}) AS {1}",
                    column.guess ? AddConversion(connection, {.type = *column.guess}).cast : "",
                    QuoteIdentifier(column.name)));
  }
  std::vector<std::string> kept;
  kept.reserve(entry.link.columns.size());
  for (const std::string& column : entry.link.columns) kept.push_back(QuoteIdentifier(column));
  if (kept.empty()) kept = {"*"};
  connection.Execute(
      fmt::format("CREATE VIEW {0} AS WITH {0} AS (SELECT {1} FROM {2}) SELECT {3} FROM ({4})",
                  QuoteIdentifier(entry.link.name), fmt::join(typed, ", "), scan,
                  fmt::join(kept, ", "), Subset(entry.link, connection)));
  return scan;
}

}  // namespace lakepact::transform
