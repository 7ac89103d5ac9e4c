#include "check/transform/dialect.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <atomic>
#include <numeric>

#include "check/cast/caster.h"
#include "check/cast/number_marks.h"
#include "check/cast/properties.h"
#include "contract/storage_type.h"
#include "support/base/yaml.h"
#include "support/columnar/select.h"

namespace lakepact::transform {
namespace {

struct OwnedCaster {
  OwnedCaster(contract::Field completed, Diagnostics& findings)
      : field(std::move(completed)), caster(field, findings) {}
  contract::Field field;
  cast::Caster caster;
};

// Gives for each text whether its cast lists it in `member`.
sql::ColumnFunction Listing(std::shared_ptr<const OwnedCaster> owned,
                            columnar::Rows cast::Column::* member) {
  return [owned = std::move(owned), member](const columnar::ArrayPtr& text) {
    const columnar::Rows listed = cast::AtAnyDepth(owned->caster.Cast(text), member);
    columnar::Rows all(text->length());
    std::ranges::iota(all, 0);
    return columnar::AllBut(columnar::Difference(all, listed), text->length());
  };
}

}  // namespace

std::string QuoteText(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + '\'';
}

std::string Literal(const Node& value) {
  const bool bare = value.kind() == Node::Kind::kBool ||
                    (value.kind() != Node::Kind::kString && IsDecimalNumber(value.text()));
  return bare ? fmt::format("({})", value.text()) : TextLiteral(value);
}

std::string TextLiteral(const Node& value) {
  return value.has_value() ? QuoteText(value.text()) : "NULL";
}

std::string AsText(std::string_view expression, std::string_view type) {
  if (type == kText) return std::string(expression);
  const bool nested = type.ends_with(']') || type.starts_with("STRUCT") || type.starts_with("MAP");
  return fmt::format("CAST({}({}) AS VARCHAR)", nested ? "to_json" : "", expression);
}

std::vector<Described> Describe(sql::Connection& connection, const std::string& query) {
  connection.Bind(query);
  std::vector<Described> columns;
  connection.Query("DESCRIBE " + query, {}, [&](const arrow::RecordBatch& rows) {
    const columnar::ValueBytes names(*rows.column(0));
    const columnar::ValueBytes types(*rows.column(1));
    for (int64_t i = 0; i < rows.num_rows(); ++i) {
      columns.push_back({std::string(names[i]), std::string(types[i])});
    }
    return true;
  });
  return columns;
}

bool Binds(sql::Connection& connection, const std::string& statement) {
  try {
    connection.Bind(statement);
    return true;
  } catch (const Error& error) {
    if (error.code() != codes::kInvalidSql) throw;
    return false;
  }
}

Conversion AddConversion(sql::Connection& connection, contract::Field field,
                         cast::NumberMarks* marks) {
  static std::atomic<int> count = 0;
  const int id = ++count;
  // The contract's own fields have had their findings already.
  Diagnostics unused;
  contract::CompleteShape(field, unused);
  const auto owned = std::make_shared<OwnedCaster>(std::move(field), unused);
  Conversion conversion{.cast = fmt::format("lakepact_cast_{}", id),
                        .fails = fmt::format("lakepact_fails_{}", id)};
  connection.AddColumnFunction(conversion.cast, owned->caster.stored_type(),
                               [owned, marks](const columnar::ArrayPtr& text) {
                                 const cast::Column column = owned->caster.Cast(text);
                                 if (marks != nullptr) marks->Note(owned->caster, column);
                                 return column.values;
                               });
  connection.AddColumnFunction(conversion.fails, arrow::boolean(),
                               Listing(owned, &cast::Column::failed));
  if (cast::DeclaresProperties(owned->field)) {
    conversion.drops = fmt::format("lakepact_drops_{}", id);
    connection.AddColumnFunction(conversion.drops, arrow::boolean(),
                                 Listing(owned, &cast::Column::with_undeclared));
  }
  return conversion;
}

void AddSparkFunctions(sql::Connection& connection) {
  // strptime wants a constant pattern even while a macro that calls it is being defined.
  connection.Execute("CREATE MACRO lakepact_pattern(pattern) AS '%Y'");
  connection.Execute(
      "CREATE MACRO to_date(x) AS CAST(x AS DATE), "
      "(x, pattern) AS CAST(strptime(CAST(x AS VARCHAR), lakepact_pattern(pattern)) AS DATE)");
  connection.Execute(
      "CREATE MACRO try_to_date(x, pattern) AS "
      "CAST(try_strptime(CAST(x AS VARCHAR), lakepact_pattern(pattern)) AS DATE)");
  connection.Execute(
      "CREATE OR REPLACE MACRO lakepact_pattern(pattern) AS "
      "replace(replace(replace(pattern, 'yyyy', '%Y'), 'MM', '%m'), 'dd', '%d')");
  connection.Execute("CREATE MACRO timestamp_micros(x) AS make_timestamp(CAST(x AS BIGINT))");
}

}  // namespace lakepact::transform
