#include "front/tables/query.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "front/tables/masking.h"
#include "front/tables/run_history.h"
#include "front/tables/run_tables.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/rows/file_schema.h"
#include "lake/scan/iceberg_scan.h"
#include "lake/scan/table_scan.h"
#include "support/base/text.h"
#include "support/columnar/status.h"
#include "support/sql/user_query.h"

namespace lakepact::app {
namespace {

using ReaderFactory = std::function<sql::BatchReader()>;

// SQL ignores the case of names, and a file system may not. With `may_be_unborn`, a name that has
// only blocked runs counts too.
table::Location LocateInAnyCase(FileSystem& fs, const TableRef& ref, bool may_be_unborn) {
  try {
    OpenTable(fs, ref);
    return Locate(ref);
  } catch (const Error& error) {
    if (error.code() != codes::kNotFound) throw;
    std::vector<table::Location> tables = ListTables(fs, ref.warehouse);
    if (may_be_unborn) tables.append_range(ListUnbornTables(fs, ref.warehouse));
    const std::string wanted = FullName(Locate(ref));
    std::erase_if(tables, [&](const table::Location& table) {
      return !EqualsIgnoreAsciiCase(FullName(table), wanted);
    });
    const auto is_exact = [&](const table::Location& table) { return FullName(table) == wanted; };
    if (std::ranges::any_of(tables, is_exact)) return Locate(ref);
    if (tables.size() != 1) throw;
    return tables.front();
  }
}

sql::QueryTable WarehouseTable(const scan::TableScan& table) {
  const auto start = [table](const std::vector<int>& columns, const Predicate& filter) {
    scan::ScanOptions options{.filter = filter, .keep_dictionaries = true};
    for (const int column : columns) options.fields.push_back(table.schema().fields[column]);
    return ReaderFactory([rows = table.Start(std::move(options))] {
      return [read = rows.NewReader()] {
        const std::optional<scan::ScanBatch> next = read();
        return next ? next->batch.rows : nullptr;
      };
    });
  };
  return {.schema = ToFileSchema(table.schema().fields),
          .estimated_rows = table.snapshot() ? table.snapshot()->total_record_count : 0,
          .scan = start};
}

sql::QueryTable OpenQueryTable(FileSystem& fs, const QueryRequest& request,
                               const sql::TableName& name) {
  paimon::Version version{name.snapshot_id, name.tag, name.as_of_millis};
  if (const auto of_runs = name.is_iceberg ? std::nullopt : RunTableName::Parse(name.name)) {
    if (!version.is_latest()) {
      throw Error(codes::kInvalidSql, name.name + " has no versions", "filter it by ended_at");
    }
    const TableRef ref{of_runs->table, request.warehouse};
    return OpenRunTable(fs, LocateInAnyCase(fs, ref, /*may_be_unborn=*/true), of_runs->kind);
  }
  if (version.is_latest()) version = request.version;
  if (!name.is_iceberg) {
    const table::Location location =
        LocateInAnyCase(fs, {name.name, request.warehouse}, /*may_be_unborn=*/false);
    return WarehouseTable(scan::TableScan::Open(OpenTable(fs, location), version));
  }
  const scan::IcebergScan table(iceberg::Table::Open(fs, name.name, {.relocate = name.relocate}),
                                {version.snapshot_id, version.tag, version.as_of_millis});
  return {.schema = table.schema(),
          .estimated_rows = table.estimated_rows(),
          .scan = std::bind_front(&scan::IcebergScan::Start, table)};
}

// Binds the request's SQL in an engine of its own, and gives the result to `run`.
void WithQuery(const QueryRequest& request,
               const std::function<sql::QueryTable(const sql::TableName&)>& open,
               const std::function<void(sql::Connection&, const std::string&)>& run) {
  const auto poll = [cancelled = request.cancelled] {
    if (cancelled == nullptr || !*cancelled) return;
    throw Error(codes::kCancelled, "the query was interrupted");
  };
  sql::Database database({.memory_limit = request.memory_limit, .poll = poll});
  sql::Connection connection(database);
  connection.AddTextFunction("decrypt", NewDecrypter());
  const std::string query = sql::BindUserQuery(database, connection, request.sql, open);
  run(connection, query);
}

}  // namespace

void Query(FileSystem& fs, const QueryRequest& request, RowPrinter& printer) {
  WithQuery(
      request, [&](const sql::TableName& name) { return OpenQueryTable(fs, request, name); },
      [&](sql::Connection& connection, const std::string& query) {
        connection.Stream(query, std::bind_front(&RowPrinter::Start, &printer),
                          std::bind_front(&RowPrinter::Add, &printer));
        printer.Finish();
      });
}

class PreparedQuery::Tables {
 public:
  Tables(FileSystem& fs, QueryRequest request) : fs_(fs), request_(std::move(request)) {}

  void Use(const std::atomic<bool>* cancelled,
           const std::function<void(sql::Connection&, const std::string&)>& run) {
    QueryRequest request = request_;
    request.cancelled = cancelled;
    WithQuery(request, std::bind_front(&Tables::Open, this), run);
  }

 private:
  sql::QueryTable Open(const sql::TableName& name) {
    const std::lock_guard lock(mutex_);
    const auto found = opened_.find(name);
    if (found != opened_.end()) return found->second;
    return opened_.emplace(name, OpenQueryTable(fs_, request_, name)).first->second;
  }

  FileSystem& fs_;
  QueryRequest request_;
  std::mutex mutex_;
  std::map<sql::TableName, sql::QueryTable> opened_;
};

PreparedQuery::PreparedQuery(FileSystem& fs, QueryRequest request) {
  const std::atomic<bool>* const cancelled = request.cancelled;
  tables_ = std::make_shared<Tables>(fs, std::move(request));
  tables_->Use(cancelled, [this](sql::Connection& connection, const std::string& query) {
    std::vector<std::string> names;
    connection.Stream(
        "SELECT * FROM (" + query + ") LIMIT 0",
        [&](const std::vector<std::string>& found) { names = found; },
        [&](const arrow::RecordBatch& empty) {
          schema_ = columnar::Unwrap(empty.schema()->WithNames(names));
          return true;
        });
  });
}

void PreparedQuery::Run(
    const std::atomic<bool>& cancelled,
    const std::function<bool(std::shared_ptr<arrow::RecordBatch>)>& consume) const {
  tables_->Use(&cancelled, [&](sql::Connection& connection, const std::string& query) {
    connection.Stream(
        query, [](const std::vector<std::string>& /*names*/) {},
        [&](const arrow::RecordBatch& batch) {
          auto rows = arrow::RecordBatch::Make(schema_, batch.num_rows(), batch.columns());
          // A consumer reads the buffers by the schema that it was promised.
          columnar::Check(rows->Validate(), codes::kQueryFailed, "the query's types have changed");
          return batch.num_rows() == 0 || consume(std::move(rows));
        });
  });
}

}  // namespace lakepact::app
