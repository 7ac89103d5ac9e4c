#pragma once

#include <duckdb.h>
#include <utility>

namespace lakepact::sql {

/// Owns one of DuckDB's C handles, which must be destroyed even if the call that filled it failed.
template <typename T, void (*kDestroy)(T*)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(T value) : value_(value) {}
  Handle(Handle&& other) noexcept : value_(std::exchange(other.value_, T{})) {}
  ~Handle() { kDestroy(&value_); }

  T get() const { return value_; }
  T* out() { return &value_; }

 private:
  T value_{};
};

using ArrowOptionsHandle = Handle<duckdb_arrow_options, duckdb_destroy_arrow_options>;
using ChunkHandle = Handle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using ConfigHandle = Handle<duckdb_config, duckdb_destroy_config>;
using ConnectionHandle = Handle<duckdb_connection, duckdb_disconnect>;
using DatabaseHandle = Handle<duckdb_database, duckdb_close>;
using ErrorHandle = Handle<duckdb_error_data, duckdb_destroy_error_data>;
using FunctionHandle = Handle<duckdb_table_function, duckdb_destroy_table_function>;
using PendingHandle = Handle<duckdb_pending_result, duckdb_destroy_pending>;
using ResultHandle = Handle<duckdb_result, duckdb_destroy_result>;
using StatementHandle = Handle<duckdb_prepared_statement, duckdb_destroy_prepare>;
using TypeHandle = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using ValueHandle = Handle<duckdb_value, duckdb_destroy_value>;

}  // namespace lakepact::sql
