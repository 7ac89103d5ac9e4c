#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A query does not parse, or does not fit the tables.
inline constexpr Code kInvalidSql{"invalid-sql"};
/// A query failed on the data.
inline constexpr Code kQueryFailed{"query-failed"};
/// A value is too large, or nested too deeply, for the SQL engine.
inline constexpr Code kSqlLimit{"sql-limit"};
}  // namespace lakepact::codes

namespace lakepact::sql {

/// Gives the next batch, or null at the end. Used by one thread at a time.
using BatchReader = std::function<std::shared_ptr<arrow::RecordBatch>()>;

/// Gives a value for each text of an array. Thread-safe.
using ColumnFunction =
    std::function<std::shared_ptr<arrow::Array>(const std::shared_ptr<arrow::Array>&)>;

/// Rows that SQL can read. An Error that a callback throws comes out of the query unchanged.
struct TableSource {
  std::shared_ptr<arrow::Schema> schema;
  /// Starts a scan of the columns at these indexes. The result makes a reader for each thread;
  /// between them the readers give every row once.
  std::function<std::function<BatchReader()>(const std::vector<int>& columns)> scan;
  int threads = 1;
  /// Helps to order joins.
  std::optional<int64_t> estimated_rows;
};

/// For SQL that needs only the columns' types.
TableSource EmptySource(std::shared_ptr<arrow::Schema> schema);

/// An in-memory SQL engine that reaches no file, network or extension. Thread-safe.
class Database {
 public:
  struct Options {
    /// Beyond this the engine spills encrypted rows to a private folder, which is removed
    /// afterwards.
    int64_t memory_limit = int64_t{512} << 20;
    /// If set, another thread calls it often. Once it throws, every statement stops and throws the
    /// same.
    std::function<void()> poll;
  };

  explicit Database(const Options& options);
  ~Database();

  /// Returns the SQL that reads `source` in a FROM clause.
  std::string AddSource(TableSource source);

 private:
  friend class Connection;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// A session in UTC. Not thread-safe. The database must outlive it.
class Connection {
 public:
  explicit Connection(Database& database);
  ~Connection();

  /// Binds one statement without running it, and returns the number of its columns.
  /// Throws Error with kInvalidSql.
  int Bind(const std::string& sql);

  /// Runs one statement, with `parameters` as `$1` and so on, and hands its rows to `consume`
  /// until that returns false. Throws Error with kInvalidSql or kQueryFailed, and with kSqlLimit
  /// or kIo if a value or the memory that it needs is beyond a limit.
  void Query(const std::string& sql, const std::vector<std::string>& parameters,
             const std::function<bool(const arrow::RecordBatch&)>& consume);

  /// Runs a query whose rows are for the user to read, and holds only a few of them at a time.
  /// `start` is told the columns' names before the first batch, which may be empty. A type that
  /// Arrow lacks, such as an interval, comes as text. Throws as `Query` does, but the message
  /// may quote a value, which no other method's does.
  void Stream(const std::string& sql,
              const std::function<void(const std::vector<std::string>&)>& start,
              const std::function<bool(const arrow::RecordBatch&)>& consume);

  /// Defines `name(text)`, which gives null for null. `function` is called on several threads, and
  /// an Error that it throws comes out of the query unchanged.
  void AddTextFunction(const std::string& name,
                       std::function<std::string(std::string_view)> function);

  /// The same for a function that takes many texts at a time, nulls included, and has no effects.
  void AddColumnFunction(const std::string& name, const std::shared_ptr<arrow::DataType>& result,
                         ColumnFunction function);

  /// Runs a statement for its effect.
  void Execute(const std::string& sql);

  /// The first value of a query whose result is text that is not null.
  std::string QueryText(const std::string& sql, const std::vector<std::string>& parameters);

  /// For the code of this folder, which finds it in session.h.
  class Session;
  Session& session() { return *session_; }

 private:
  std::unique_ptr<Session> session_;
};

/// `name` as an SQL identifier.
std::string QuoteIdentifier(std::string_view name);

}  // namespace lakepact::sql
