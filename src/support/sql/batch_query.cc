#include "support/sql/batch_query.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <numeric>
#include <utility>

namespace lakepact::sql {
namespace {

// A table that holds whatever rows `current` points to.
TableSource OneBatch(const NumberedRows* const& current,
                     const std::shared_ptr<arrow::Schema>& schema) {
  const auto start = [&current, schema](const std::vector<int>& columns) {
    const auto pending =
        std::make_shared<std::shared_ptr<arrow::RecordBatch>>(current->Project(*schema, columns));
    return [pending]() -> BatchReader { return [pending] { return std::move(*pending); }; };
  };
  return {.schema = schema, .scan = start};
}

}  // namespace

std::shared_ptr<arrow::Schema> NumberedSchema(arrow::FieldVector fields) {
  fields.push_back(arrow::field(std::string(kPosition), arrow::int64()));
  return arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::RecordBatch> NumberedRows::Project(const arrow::Schema& schema,
                                                          const std::vector<int>& columns) const {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const int index : columns) {
    if (index < schema.num_fields() - 1) {
      arrays.push_back(column(index));
    } else {
      std::vector<int64_t> positions(count);
      std::ranges::iota(positions, first_position);
      arrays.push_back(std::make_shared<arrow::Int64Array>(
          count, arrow::Buffer::FromVector(std::move(positions))));
    }
    fields.push_back(schema.field(index)->WithType(arrays.back()->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), count, arrays);
}

void ForEachPosition(Connection& connection, const std::string& query,
                     const std::function<void(int64_t)>& visit) {
  connection.Query(query, {}, [&](const arrow::RecordBatch& rows) {
    const auto& positions = static_cast<const arrow::Int64Array&>(*rows.column(0));
    std::for_each_n(positions.raw_values(), positions.length(), std::cref(visit));
    return true;
  });
}

struct BatchQuery::Session {
  explicit Session(Database& database) : connection(database) {}
  Connection connection;
  const NumberedRows* rows = nullptr;
  std::string scan;
  std::string query;
};

BatchQuery::BatchQuery(Database& database, std::shared_ptr<arrow::Schema> numbered_schema,
                       std::function<std::string(const std::string& scan)> query)
    : sessions_([&database, schema = std::move(numbered_schema), query = std::move(query)] {
        auto session = std::make_unique<Session>(database);
        session->scan = database.AddSource(OneBatch(session->rows, schema));
        session->query = query(session->scan);
        return session;
      }) {}

BatchQuery::~BatchQuery() = default;

columnar::Rows BatchQuery::Pick(const NumberedRows& rows) {
  return sessions_.With([&](Session& session) {
    session.rows = &rows;
    columnar::Rows picked;
    ForEachPosition(session.connection, session.query, [&](int64_t position) {
      picked.push_back(static_cast<int32_t>(position - rows.first_position));
    });
    std::ranges::sort(picked);
    return picked;
  });
}

void BatchQuery::With(const NumberedRows& rows,
                      const std::function<void(Connection&, const std::string& scan)>& use) {
  sessions_.With([&](Session& session) {
    session.rows = &rows;
    use(session.connection, session.scan);
    return true;
  });
}

}  // namespace lakepact::sql
