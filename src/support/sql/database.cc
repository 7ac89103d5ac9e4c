#include "support/sql/database.h"

#include <arrow/array/array_binary.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <utility>

#include "support/base/parallel.h"
#include "support/columnar/status.h"
#include "support/io/spill_file.h"
#include "support/sql/column_function.h"
#include "support/sql/errors.h"
#include "support/sql/handles.h"
#include "support/sql/limit_functions.h"
#include "support/sql/replay.h"
#include "support/sql/scan_function.h"
#include "support/sql/session.h"
#include "support/sql/spill_key.h"
#include "support/sql/text_function.h"

namespace lakepact::sql {
namespace {

void Check(duckdb_error_data result) {
  const ErrorHandle error(result);
  if (error.get() != nullptr && duckdb_error_data_has_error(error.get())) {
    throw Error(codes::kUnsupported, "the query gives a type that lakepact cannot read");
  }
}

std::shared_ptr<arrow::Schema> SchemaOf(duckdb_result& result, duckdb_arrow_options options) {
  std::vector<TypeHandle> owners;
  std::vector<duckdb_logical_type> types;
  std::vector<const char*> names;
  for (idx_t i = 0; i < duckdb_column_count(&result); ++i) {
    types.push_back(owners.emplace_back(duckdb_column_logical_type(&result, i)).get());
    names.push_back(duckdb_column_name(&result, i));
  }
  ArrowSchema schema{};
  Check(duckdb_to_arrow_schema(options, types.data(), names.data(), types.size(), &schema));
  return columnar::Unwrap(arrow::ImportSchema(&schema));
}

// Returns false if `consume` did. With `never_silent`, an empty result gives a batch of no rows.
bool Drain(ResultHandle& result, const std::function<bool(const arrow::RecordBatch&)>& consume,
           bool never_silent = false) {
  const ArrowOptionsHandle options(duckdb_result_get_arrow_options(result.out()));
  const auto schema = SchemaOf(*result.out(), options.get());
  for (bool first = true;; first = false) {
    const ChunkHandle chunk(duckdb_fetch_chunk(result.get()));
    if (chunk.get() == nullptr) {
      if (!first || !never_silent || duckdb_result_error(result.out()) != nullptr) return true;
      return consume(*columnar::Unwrap(arrow::RecordBatch::MakeEmpty(schema)));
    }
    ArrowArray array{};
    Check(duckdb_data_chunk_to_arrow(options.get(), chunk.get(), &array));
    if (!consume(*columnar::Unwrap(arrow::ImportRecordBatch(&array, schema)))) return false;
  }
}

// Whether values of this type mean the same in Arrow.
bool SuitsArrow(const TypeHandle& handle) {
  duckdb_logical_type type = handle.get();
  switch (duckdb_get_type_id(type)) {
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
      return SuitsArrow(TypeHandle(duckdb_list_type_child_type(type)));
    case DUCKDB_TYPE_ARRAY:
      return SuitsArrow(TypeHandle(duckdb_array_type_child_type(type)));
    case DUCKDB_TYPE_STRUCT:
      for (idx_t i = 0; i < duckdb_struct_type_child_count(type); ++i) {
        if (!SuitsArrow(TypeHandle(duckdb_struct_type_child_type(type, i)))) return false;
      }
      return true;
    case DUCKDB_TYPE_INVALID:
    case DUCKDB_TYPE_INTERVAL:
    case DUCKDB_TYPE_UNION:
    case DUCKDB_TYPE_BIT:
    case DUCKDB_TYPE_TIME_TZ:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_BIGNUM:
      return false;
    default:
      return duckdb_get_type_id(type) <= DUCKDB_TYPE_TIME_NS;
  }
}

void RequireNoParameters(const StatementHandle& statement) {
  if (duckdb_nparams(statement.get()) == 0) return;
  throw Error(codes::kInvalidSql, "the SQL has a parameter, which nothing fills",
              "write the value in its place");
}

// A thread that fails interrupts the others, and a streamed result may then report only that.
// A run that is not streamed gives the cause.
[[noreturn]] void ThrowHiddenFailure(Connection::Session& session, const std::string& sql) {
  const StatementHandle statement =
      session.Prepare(fmt::format("SELECT max(hash(COLUMNS(*))) FROM ({})", sql));
  ResultHandle result;
  if (duckdb_execute_prepared(statement.get(), result.out()) == DuckDBSuccess) {
    throw Error(codes::kQueryFailed, "the query failed, and did not fail when it was run again");
  }
  session.RethrowFailure();
  throw QuotingRunError(duckdb_result_error_type(result.out()), duckdb_result_error(result.out()));
}

}  // namespace

TableSource EmptySource(std::shared_ptr<arrow::Schema> schema) {
  return {.schema = std::move(schema), .scan = [](const std::vector<int>& /*columns*/) {
            return []() -> BatchReader { return [] { return nullptr; }; };
          }};
}

struct Database::Impl {
  io::SpillFolder spill_folder;
  ScanFunction scan_function;
  DatabaseHandle database;
  std::optional<Interrupter> interrupter;
};

Database::Database(const Options& options) : impl_(std::make_unique<Impl>()) {
  const std::string& spill_folder = impl_->spill_folder.path();
  const std::pair<const char*, std::string> settings[] = {
      {"allow_community_extensions", "false"},
      {"allow_persistent_secrets", "false"},
      {"autoinstall_known_extensions", "false"},
      {"autoload_known_extensions", "false"},
      // The first lifts a repeated part out of COALESCE and TRY, where it then raises errors of its
      // own. The second mixes up the columns of a subquery that is filtered by its row_number().
      {"disabled_optimizers", "common_subexpressions,top_n_window_elimination"},
      {"max_memory", fmt::format("{}B", options.memory_limit)},
      {"temp_directory", spill_folder},
      {"threads", std::to_string(CoreCount())},
  };
  ConfigHandle config;
  bool ok = duckdb_create_config(config.out()) == DuckDBSuccess;
  for (const auto& [name, value] : settings) {
    ok = ok && duckdb_set_config(config.get(), name, value.c_str()) == DuckDBSuccess;
  }
  ok =
      ok && duckdb_open_ext(nullptr, impl_->database.out(), config.get(), nullptr) == DuckDBSuccess;
  ConnectionHandle connection;
  ok = ok && duckdb_connect(impl_->database.get(), connection.out()) == DuckDBSuccess;
  // Spilled rows hold real values, so they are encrypted under a key that dies with the process.
  // Without an extension DuckDB has no secure random numbers, and refuses to spill unless told to
  // do with its ordinary ones. The key is ours, so those make only the nonces, which need not be
  // secret.
  ok = ok && duckdb_query(connection.get(),
                          "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'; "
                          "SET force_mbedtls_unsafe = 'true'; "
                          "SET temp_file_encryption = true; SET enable_external_access = false; "
                          "SET lock_configuration = true",
                          nullptr) == DuckDBSuccess;
  if (!ok) throw Error(codes::kInternal, "the SQL engine did not start");
  SetSpillKey(impl_->database.get(), io::NewSpillKey());
  impl_->scan_function.Register(connection.get());
  RegisterReplayFunction(connection.get());
  RegisterLimitFunctions(connection.get(), options.memory_limit);
  impl_->interrupter.emplace(options.poll, spill_folder);
}

Database::~Database() = default;

std::string Database::AddSource(TableSource source) {
  return impl_->scan_function.Add(std::move(source));
}

Connection::Connection(Database& database)
    : session_(std::make_unique<Session>(database.impl_->database.get(),
                                         database.impl_->scan_function,
                                         *database.impl_->interrupter)) {}

Connection::~Connection() = default;

int Connection::Bind(const std::string& sql) {
  const StatementHandle statement = session_->Prepare(sql);
  RequireNoParameters(statement);
  return static_cast<int>(duckdb_prepared_statement_column_count(statement.get()));
}

void Connection::Query(const std::string& sql, const std::vector<std::string>& parameters,
                       const std::function<bool(const arrow::RecordBatch&)>& consume) {
  const StatementHandle statement = session_->Prepare(sql);
  for (size_t i = 0; i < parameters.size(); ++i) {
    duckdb_bind_varchar_length(statement.get(), i + 1, parameters[i].data(), parameters[i].size());
  }
  ResultHandle result = session_->Run(statement);
  if (consume) Drain(result, consume);
}

void Connection::Stream(const std::string& sql,
                        const std::function<void(const std::vector<std::string>&)>& start,
                        const std::function<bool(const arrow::RecordBatch&)>& consume) {
  const StatementHandle written = session_->Prepare(sql);
  RequireNoParameters(written);
  std::vector<std::string> names;
  std::string columns;
  for (idx_t i = 0; i < duckdb_prepared_statement_column_count(written.get()); ++i) {
    const std::unique_ptr<char, decltype(&duckdb_free)> name(
        const_cast<char*>(duckdb_prepared_statement_column_name(written.get(), i)), duckdb_free);
    names.emplace_back(name.get());
    const TypeHandle type(duckdb_prepared_statement_column_logical_type(written.get(), i));
    columns += fmt::format("#{}{}, ", i + 1, SuitsArrow(type) ? "" : "::VARCHAR");
  }
  const StatementHandle statement =
      session_->Prepare(fmt::format("SELECT {}FROM ({})", columns, sql));
  const Interrupter::Running running = session_->Start();
  PendingHandle pending;
  if (duckdb_pending_prepared_streaming(statement.get(), pending.out()) != DuckDBSuccess) {
    session_->RethrowFailure();
    const char* const message = duckdb_pending_error(pending.get());
    throw QuotingRunError(DUCKDB_ERROR_INVALID, message == nullptr ? "" : message);
  }
  ResultHandle result;
  if (duckdb_execute_pending(pending.get(), result.out()) == DuckDBSuccess) {
    start(names);
    if (!Drain(result, consume, /*never_silent=*/true)) return;
  }
  const char* const message = duckdb_result_error(result.out());
  session_->RethrowFailure();
  if (message == nullptr) return;
  const duckdb_error_type type = duckdb_result_error_type(result.out());
  if (type == DUCKDB_ERROR_INTERRUPT) ThrowHiddenFailure(*session_, sql);
  throw QuotingRunError(type, message);
}

void Connection::AddTextFunction(const std::string& name,
                                 std::function<std::string(std::string_view)> function) {
  RegisterTextFunction(session_->handle(), name, std::move(function), session_->scan_function());
}

void Connection::AddColumnFunction(const std::string& name,
                                   const std::shared_ptr<arrow::DataType>& result,
                                   ColumnFunction function) {
  RegisterColumnFunction(session_->handle(), name, result, std::move(function),
                         session_->scan_function());
}

void Connection::Execute(const std::string& sql) { Query(sql, {}, nullptr); }

std::string Connection::QueryText(const std::string& sql,
                                  const std::vector<std::string>& parameters) {
  std::string text;
  Query(sql, parameters, [&](const arrow::RecordBatch& batch) {
    text = static_cast<const arrow::StringArray&>(*batch.column(0)).GetView(0);
    return false;
  });
  return text;
}

std::string QuoteIdentifier(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace lakepact::sql
