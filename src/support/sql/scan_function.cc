#include "support/sql/scan_function.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>

#include "support/sql/vectors.h"

namespace lakepact::sql {
namespace {

constexpr const char* kName = "lakepact_scan";

struct Bound {
  ScanFunction& function;
  const TableSource& source;
};

// DuckDB starts a thread's state without the scan's, so the reader is made on first use.
struct Cursor {
  BatchReader read;
  std::vector<ColumnFeed> columns;
  int64_t rows = 0;
  int64_t position = 0;

  // False at the end.
  bool NextBatch() {
    columns.clear();
    const std::shared_ptr<arrow::RecordBatch> batch = read();
    position = 0;
    rows = batch ? batch->num_rows() : 0;
    for (int i = 0; batch && i < batch->num_columns(); ++i) {
      columns.emplace_back(*batch->schema()->field(i), batch->column(i));
    }
    return batch != nullptr;
  }
};

using ReaderFactory = std::function<BatchReader()>;

template <typename T>
void Delete(void* object) {
  delete static_cast<T*>(object);
}

template <typename Info, typename Action>
void RunGuarded(ScanFunction& function, Info info, void (*set_error)(Info, const char*),
                Action action) {
  try {
    action();
  } catch (...) {
    function.Remember(std::current_exception());
    set_error(info, "the scan failed");
  }
}

void Bind(duckdb_bind_info info) {
  auto& function = *static_cast<ScanFunction*>(duckdb_bind_get_extra_info(info));
  RunGuarded(function, info, duckdb_bind_set_error, [&] {
    const ValueHandle id(duckdb_bind_get_parameter(info, 0));
    const TableSource& source = function.source(duckdb_get_int64(id.get()));
    for (const auto& field : source.schema->fields()) {
      duckdb_bind_add_result_column(info, field->name().c_str(), ToSqlType(*field).get());
    }
    if (source.estimated_rows) duckdb_bind_set_cardinality(info, *source.estimated_rows, false);
    duckdb_bind_set_bind_data(info, new Bound{function, source}, Delete<Bound>);
  });
}

void StartScan(duckdb_init_info info) {
  const auto& bound = *static_cast<Bound*>(duckdb_init_get_bind_data(info));
  RunGuarded(bound.function, info, duckdb_init_set_error, [&] {
    std::vector<int> columns(duckdb_init_get_column_count(info));
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = static_cast<int>(duckdb_init_get_column_index(info, i));
    }
    // A query that needs no column asks for a placeholder, which nothing reads.
    std::erase_if(columns, [&](int i) { return i < 0 || i >= bound.source.schema->num_fields(); });
    duckdb_init_set_init_data(info, new ReaderFactory(bound.source.scan(columns)),
                              Delete<ReaderFactory>);
    duckdb_init_set_max_threads(info, bound.source.threads);
  });
}

void StartThread(duckdb_init_info info) {
  duckdb_init_set_init_data(info, new (std::nothrow) Cursor, Delete<Cursor>);
}

void Produce(duckdb_function_info info, duckdb_data_chunk chunk) {
  const auto& bound = *static_cast<Bound*>(duckdb_function_get_bind_data(info));
  RunGuarded(bound.function, info, duckdb_function_set_error, [&] {
    auto& cursor = *static_cast<Cursor*>(duckdb_function_get_local_init_data(info));
    if (!cursor.read) {
      cursor.read = (*static_cast<ReaderFactory*>(duckdb_function_get_init_data(info)))();
    }
    while (cursor.position == cursor.rows) {
      if (!cursor.NextBatch()) return duckdb_data_chunk_set_size(chunk, 0);
    }
    const int64_t rows =
        std::min(static_cast<int64_t>(duckdb_vector_size()), cursor.rows - cursor.position);
    for (size_t i = 0; i < cursor.columns.size(); ++i) {
      cursor.columns[i].Fill(duckdb_data_chunk_get_vector(chunk, i), cursor.position, rows);
    }
    cursor.position += rows;
    duckdb_data_chunk_set_size(chunk, rows);
  });
}

}  // namespace

void ScanFunction::Register(duckdb_connection connection) {
  const FunctionHandle function(duckdb_create_table_function());
  const TypeHandle id_type(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT));
  duckdb_table_function_set_name(function.get(), kName);
  duckdb_table_function_add_parameter(function.get(), id_type.get());
  duckdb_table_function_set_extra_info(function.get(), this, nullptr);
  duckdb_table_function_set_bind(function.get(), Bind);
  duckdb_table_function_set_init(function.get(), StartScan);
  duckdb_table_function_set_local_init(function.get(), StartThread);
  duckdb_table_function_set_function(function.get(), Produce);
  duckdb_table_function_supports_projection_pushdown(function.get(), true);
  if (duckdb_register_table_function(connection, function.get()) != DuckDBSuccess) {
    throw Error(codes::kInternal, "the SQL engine refused the scan function");
  }
}

std::string ScanFunction::Add(TableSource source) {
  const std::lock_guard lock(mutex_);
  sources_.push_back(std::move(source));
  return fmt::format("{}({})", kName, sources_.size() - 1);
}

const TableSource& ScanFunction::source(int64_t id) {
  const std::lock_guard lock(mutex_);
  return sources_.at(id);
}

void ScanFunction::Remember(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
}

void ScanFunction::RethrowFailure() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace lakepact::sql
