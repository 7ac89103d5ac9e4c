#include "check/transform/links.h"

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>

#include "check/cast/comma_evidence.h"
#include "check/cast/input_spelling.h"
#include "check/cast/json_numbers.h"
#include "check/cast/number_marks.h"
#include "check/cast/spelling.h"
#include "check/transform/decimal_points.h"
#include "check/transform/dialect.h"
#include "contract/epoch.h"
#include "contract/storage_type.h"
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

Diagnostic AmbiguousLink(const contract::Link& link, std::string_view commas,
                         std::string_view column) {
  Diagnostic finding =
      cast::AmbiguousNumbers(commas, fmt::format("\"{}\" of the link \"{}\"", column, link.name));
  finding.hint =
      "give the link options: {decimal: \",\"} if points mark thousands, or else {decimal: \".\"}";
  return At(link.origin, std::move(finding));
}

// The SQL of a column's values under the link's spelling.
std::string TypedLinkColumn(const SourceColumn& column, const contract::InputSpelling& spelling,
                            sql::Connection& connection) {
  std::string name = QuoteIdentifier(column.name);
  const bool has_null_words =
      !spelling.null_values.empty() && column.type->id() == arrow::Type::STRING;
  if (!column.guess && !has_null_words) return name;
  contract::Field field{.type = column.guess.value_or(contract::Type())};
  cast::Inherit(spelling, field);
  return fmt::format("{0}({1}) AS {1}", AddConversion(connection, std::move(field)).cast, name);
}

void ForgetSpelling(const contract::InputSpelling& of_run, contract::Field& field) {
  field.spelling.input = {};
  if (contract::EpochNamed(of_run.date_format)) field.type.epoch.reset();
  for (contract::Field& child : field.type.children) ForgetSpelling(of_run, child);
}

std::string HintForReading(const contract::Field& field, const contract::InputSpelling& of_run) {
  constexpr std::string_view kWords = ", and list the column's other text under null_values there";
  if (contract::IsTemporal(field.type)) {
    return fmt::format("say how the link writes dates, as in options: {{dateFormat: \"{}\"}}{}",
                       of_run.date_format.empty() ? "d/M/yyyy" : of_run.date_format, kWords);
  }
  if (cast::IsNumber(field.type.kind)) {
    return fmt::format("say how the link writes numbers, as in options: {{decimal: \",\"}}{}",
                       kWords);
  }
  return "if the run's null values are null in the link too, list them in its options: "
         "{null_values: [...]}; otherwise make the input's null with a step, in place of "
         "--null-value";
}

}  // namespace

void Links::SettleDecimalMark(Entry& entry) {
  const auto is_number = [](const SourceColumn& column) {
    return column.guess && cast::IsNumber(column.guess->kind);
  };
  for (SourceColumn& column : entry.columns) {
    if (entry.spelling.decimal_char == "," && is_number(column)) {
      column.points = JsonPoints::kBecomeCommas;
    }
  }
  const auto has_points = [&](const SourceColumn& column) {
    return is_number(column) && column.guess->kind != contract::TypeKind::kInteger;
  };
  if (!entry.spelling.decimal_char.empty() || std::ranges::none_of(entry.columns, has_points) ||
      std::ranges::any_of(entry.rows->inputs(), &source::Input::is_typed)) {
    return;
  }
  const std::vector<std::string> names(std::from_range,
                                       std::views::transform(entry.columns, &SourceColumn::name));
  std::string commas;
  bool has_fraction = false;
  for (const auto& [column, evidence] :
       std::views::zip(entry.columns, cast::GatherCommaEvidence(*entry.rows, names))) {
    if (evidence.has_decimal_commas()) commas = fmt::format("\"{}\"", column.name);
    if (is_number(column) && evidence.has_doubtful_point()) entry.doubtful = column.name;
    has_fraction |= is_number(column) && evidence.has_fraction();
  }
  if (entry.doubtful.empty() || (has_fraction && commas.empty()) ||
      cast::HasOnlyPointsOfJson(*entry.rows)) {
    entry.doubtful.clear();
  } else if (!commas.empty()) {
    throw Error(AmbiguousLink(entry.link, commas, entry.doubtful));
  }
}

void Links::RefuseDoubtfulPoints(Diagnostics& findings) const {
  for (const Entry& entry : entries_) {
    if (entry.doubtful.empty()) continue;
    findings.Add(AmbiguousLink(entry.link, "the run's own input", entry.doubtful));
  }
}

void Links::Add(const contract::Link& link, const contract::InputSpelling& spelling,
                std::unique_ptr<source::Source> rows, Diagnostics& findings) {
  Entry entry{.link = link, .rows = std::move(rows), .spelling = spelling};
  entry.columns = Conclude(Survey{*entry.rows, {}, spelling, [] {}}.Run());
  try {
    if (entry.columns.empty()) throw Error(codes::kInvalidSql, "it has no columns");
    SettleDecimalMark(entry);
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
    if (error.code() == codes::kAmbiguousNumbers) return findings.Add(error.diagnostic());
    if (error.code() != codes::kInvalidSql && error.code() != codes::kSqlRefused) throw;
    Diagnostic finding = error.diagnostic();
    finding.message = fmt::format("the link \"{}\": {}", link.name, finding.message);
    findings.Add(At(link.origin, std::move(finding)));
  }
}

void Links::Attach(sql::Database& database, sql::Connection& connection) const {
  for (const Entry& entry : entries_) CreateView(entry, database, connection);
}

const Links::Entry& Links::EntryOf(const std::string& link) const {
  return *std::ranges::find_if(
      entries_, [&](const Entry& entry) { return EqualsIgnoreAsciiCase(entry.link.name, link); });
}

std::map<std::string, Provenance> Links::ProvenanceOf(const std::string& link,
                                                      sql::Connection& connection) const {
  const Entry& entry = EntryOf(link);
  const bool has_points = entry.spelling.decimal_char == ".";
  const bool is_json = std::ranges::any_of(entry.rows->inputs(), &source::Input::is_json);
  std::map<std::string, Provenance> columns;
  for (const Described& column : Describe(connection, "FROM " + QuoteIdentifier(link))) {
    columns[AsciiLower(column.name)] = AsType({.of_input = !has_points,
                                               .of_sql = has_points,
                                               .of_json = is_json,
                                               .link_columns = {{entry.link.name, column.name}}},
                                              column.type);
  }
  return columns;
}

void Links::RequireSameReading(const LinkColumn& column, const contract::Field& field,
                               const contract::InputSpelling& of_run,
                               sql::Connection& connection) const {
  const contract::InputSpelling& own = EntryOf(column.link).spelling;
  const std::string values =
      fmt::format("SELECT {} FROM {}", QuoteIdentifier(column.name), QuoteIdentifier(column.link));
  const std::string type = Describe(connection, values).front().type;
  if (own == of_run || (type != kText && !contract::IsTemporal(field.type))) return;
  contract::Field of_link = field;
  ForgetSpelling(of_run, of_link);
  cast::Inherit(own, of_link);
  const std::string text = AsText(QuoteIdentifier(column.name), type);
  const std::string spelt =
      cast::HasDecimalComma(field)
          ? WithDecimalComma(text,
                             ProvenanceOf(column.link, connection).at(AsciiLower(column.name)))
          : text;
  // A value that the run cannot read at all is quarantined with its row.
  const Conversion ours = AddConversion(connection, field);
  const std::string differing = fmt::format(
      "SELECT count(*)::VARCHAR FROM ({0}) WHERE NOT {1}({3}) AND {2}({3}) IS DISTINCT FROM "
      "{4}({5})",
      values, ours.fails, ours.cast, spelt, AddConversion(connection, std::move(of_link)).cast,
      text);
  if (connection.QueryText(differing, {}) == "0") return;
  throw Error(
      codes::kAmbiguousLink,
      fmt::format("\"{}\" of the link \"{}\" has a value for \"{}\" that the run's settings "
                  "and the link's own options read differently",
                  column.name, column.link, field.stored_name()),
      HintForReading(field, of_run));
}

std::set<std::string> Links::names() const {
  std::set<std::string> names;
  for (const Entry& entry : entries_) names.insert(AsciiLower(entry.link.name));
  return names;
}

std::string Links::CreateView(const Entry& entry, sql::Database& database,
                              sql::Connection& connection) {
  std::string scan = database.AddSource(SourceTable(*entry.rows, entry.columns, [] {}));
  std::vector<std::string> typed;
  typed.reserve(entry.columns.size());
  for (const SourceColumn& column : entry.columns) {
    typed.push_back(TypedLinkColumn(column, entry.spelling, connection));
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
