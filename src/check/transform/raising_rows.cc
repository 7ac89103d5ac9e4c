#include "check/transform/raising_rows.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <utility>

#include "check/transform/dialect.h"
#include "support/sql/raising_rows.h"

namespace lakepact::transform {
namespace {

// Positions will not do, since a step can make several rows of one record.
constexpr const char* kRow = "_lakepact_row";
constexpr std::string_view kRaising = "_lakepact_raising";

// For one scan, which frees them.
sql::TableSource AsTable(std::vector<int64_t> ids) {
  const auto schema = arrow::schema({arrow::field("id", arrow::int64())});
  const int64_t count = std::ssize(ids);
  const auto pending =
      std::make_shared<std::shared_ptr<arrow::RecordBatch>>(arrow::RecordBatch::Make(
          schema, count,
          {std::make_shared<arrow::Int64Array>(count, arrow::Buffer::FromVector(std::move(ids)))}));
  return {.schema = schema, .scan = [pending](const std::vector<int>& /*columns*/) {
            return [pending]() -> sql::BatchReader {
              return [pending] { return std::move(*pending); };
            };
          }};
}

}  // namespace

RaisingRows::RaisingRows(std::string view, std::vector<std::string> columns, std::string expression)
    : view_(std::move(view)), columns_(std::move(columns)), expression_(std::move(expression)) {}

bool RaisingRows::CanTell(sql::Connection& connection) const { return Binds(connection, Trial()); }

bool RaisingRows::Mark(sql::Database& database, sql::Connection& connection) const {
  try {
    connection.Execute(Trial());
    return false;
  } catch (const Error& error) {
    if (error.code() != codes::kQueryFailed) throw;
    connection.Execute(fmt::format(
        "CREATE TABLE {} AS SELECT *, row_number() OVER () AS {} FROM {}", kMarked, kRow, view_));
    std::vector<int64_t> ids = sql::FindRaisingRows(connection,
                                                    {.query = fmt::format("FROM {}", kMarked),
                                                     .alias = "source",
                                                     .columns = columns_,
                                                     .id = kRow},
                                                    expression_);
    if (ids.empty()) throw;
    connection.Execute(fmt::format("CREATE TABLE {} AS FROM {}", kRaising,
                                   database.AddSource(AsTable(std::move(ids)))));
    return true;
  }
}

std::string RaisingRows::Others() {
  return fmt::format("SELECT * EXCLUDE ({0}) FROM {1} WHERE NOT ({2}) ORDER BY {0}", kRow, kMarked,
                     kIsRaising);
}

void RaisingRows::Unmark(sql::Connection& connection) {
  for (const std::string_view table : {kMarked, kRaising}) {
    connection.Execute(fmt::format("DROP TABLE {}", table));
  }
}

std::string RaisingRows::Trial() const {
  return fmt::format("SELECT max(hash({})) FROM {} AS source", expression_, view_);
}

}  // namespace lakepact::transform
