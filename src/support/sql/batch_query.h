#pragma once

// SQL that picks rows by their positions.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/pool.h"
#include "support/columnar/arrays.h"
#include "support/sql/database.h"

namespace lakepact::sql {

/// The last column of a numbered schema.
inline constexpr std::string_view kPosition = "_lakepact_position";

std::shared_ptr<arrow::Schema> NumberedSchema(arrow::FieldVector fields);

/// Some rows, whose columns are fetched by their index in a numbered schema.
struct NumberedRows {
  int64_t count = 0;
  std::function<columnar::ArrayPtr(int)> column;
  int64_t first_position = 0;

  std::shared_ptr<arrow::RecordBatch> Project(const arrow::Schema& schema,
                                              const std::vector<int>& columns) const;
};

/// Runs a query whose first column is a position.
void ForEachPosition(Connection& connection, const std::string& query,
                     const std::function<void(int64_t)>& visit);

/// One such query, to be run on batch after batch. Thread-safe.
class BatchQuery {
 public:
  /// `query` is given the SQL that reads a batch. `database` must outlive this.
  BatchQuery(Database& database, std::shared_ptr<arrow::Schema> numbered_schema,
             std::function<std::string(const std::string& scan)> query);
  ~BatchQuery();

  /// Counted from the first of `rows`. Throws as `Connection::Query` does.
  columnar::Rows Pick(const NumberedRows& rows);

  /// Calls `use` with a connection and the SQL that reads `rows`, to run other queries on them.
  void With(const NumberedRows& rows,
            const std::function<void(Connection&, const std::string& scan)>& use);

 private:
  struct Session;
  Pool<Session> sessions_;
};

}  // namespace lakepact::sql
