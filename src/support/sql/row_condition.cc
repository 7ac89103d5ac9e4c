#include "support/sql/row_condition.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <string>

#include "support/base/text.h"
#include "support/sql/batch_query.h"
#include "support/sql/pruning.h"
#include "support/sql/restricted.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

[[noreturn]] void RefuseCondition(std::string_view problem) {
  throw Error(codes::kInvalidSql, fmt::format("the condition {}", problem),
              "write what would follow WHERE, such as: id = 7 AND day < '2024-01-31'");
}

RestrictedSql ParseCondition(Connection& connection, std::string_view text) {
  try {
    RestrictedSql parsed = ParseRestricted(connection, text, {});
    if (!parsed.is_query && !parsed.looks_at_other_rows) return parsed;
  } catch (const Error& error) {
    if (error.code() != codes::kSqlRefused) throw;
  }
  RefuseCondition("must be one expression on the row's own columns");
}

}  // namespace

struct RowCondition::Impl {
  explicit Impl(const arrow::Schema& table)
      : schema(NumberedSchema(table.fields())),
        query(database, schema, [this](const std::string& scan) { return Select(scan); }) {}

  std::string Select(const std::string& scan) const {
    return fmt::format("SELECT {} FROM {} WHERE ({})", kPosition, scan, text);
  }

  Database database{Database::Options()};
  std::shared_ptr<arrow::Schema> schema;
  BatchQuery query;
  std::string text;
  std::vector<int> columns;
  Predicate pruning;
};

RowCondition::RowCondition(const std::shared_ptr<arrow::Schema>& schema, std::string_view text)
    : impl_(std::make_unique<Impl>(*schema)) {
  Connection connection(impl_->database);
  const RestrictedSql parsed = ParseCondition(connection, text);
  impl_->text = parsed.text;
  const std::string no_rows = impl_->database.AddSource(EmptySource(impl_->schema));
  connection.Bind(impl_->Select(no_rows));
  // DuckDB would take any number but 0 for true.
  const std::string type = connection.QueryText(
      fmt::format("SELECT typeof(first(({}))) FROM {}", parsed.text, no_rows), {});
  if (type != "BOOLEAN") RefuseCondition(fmt::format("gives {}, not true or false", type));
  for (int i = 0; i < schema->num_fields(); ++i) {
    if (parsed.has_wildcard || parsed.names.contains(AsciiLower(schema->field(i)->name()))) {
      impl_->columns.push_back(i);
    }
  }
  impl_->pruning =
      ToPruning(impl_->database, connection, schema,
                ParseSelect(connection, "SELECT " + parsed.text)["select_list"][0],
                [](const std::vector<std::string>& parts) { return parts.size() == 1; });
}

RowCondition::RowCondition(RowCondition&&) noexcept = default;
RowCondition::~RowCondition() = default;

const std::vector<int>& RowCondition::columns() const { return impl_->columns; }
const Predicate& RowCondition::pruning() const { return impl_->pruning; }

columnar::Rows RowCondition::Matching(const arrow::RecordBatch& batch) const {
  const auto column = [&](int index) {
    const std::string& name = impl_->schema->field(index)->name();
    if (columnar::ArrayPtr values = batch.GetColumnByName(name)) return values;
    throw Error(codes::kInternal, fmt::format("the rows lack the column \"{}\"", name));
  };
  return impl_->query.Pick({.count = batch.num_rows(), .column = column});
}

}  // namespace lakepact::sql
