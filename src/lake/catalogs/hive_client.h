#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/catalogs/hive_settings.h"
#include "lake/catalogs/thrift.h"

namespace lakepact::catalog {

/// The calls that concern one table, on one connection. They exist in Hive 2.3 to 4. All throw
/// Error with kNoReply, or kIo if the metastore refuses.
class HiveClient {
 public:
  /// `settings` must outlive the client. `agent` marks the locks of one registration or commit.
  HiveClient(const HiveSettings& settings, const MetastoreAddress& address, const TableName& name,
             std::string agent);

  const std::string& database() const { return database_; }
  const std::string& table() const { return table_; }
  bool responsive() const { return connection_.responsive(); }

  std::optional<thrift::Value> GetTable();
  /// Creates the database too. False if another writer made the table first.
  bool CreateTable(const thrift::Value& table);
  /// False if the entry no longer points to `expected`. Newer servers check that, if asked to.
  bool AlterTable(const thrift::Value& table, const std::string& expected, bool ask_to_check);
  /// Deletes no file. A missing table is no error.
  void DropTable();
  /// Lets this connection drop or move columns. Hive compares them by position, Iceberg by id.
  void AllowColumnChanges();

  /// Takes the lock that Iceberg's writers take. Throws Error with kConflict if it stays taken.
  int64_t Lock();
  /// Renews the lock. False if it has lapsed.
  bool Heartbeat(int64_t lock);
  void Unlock(int64_t lock);
  /// Gives up what an earlier connection of this agent may have left.
  void UnlockAll();

 private:
  thrift::Value Call(const std::string& method, std::vector<thrift::Field> arguments);
  [[noreturn]] void Refused(const std::string& method, const thrift::Reply& reply,
                            std::string hint = {}) const;
  void EnsureDatabase();
  std::vector<thrift::Value> ListLocks();
  void BreakLapsedLocks(int64_t own);

  const HiveSettings& settings_;
  std::string uri_;
  std::string database_;
  std::string table_;
  std::string agent_;
  thrift::Connection connection_;
};

/// What the agent of every lock that lakepact takes starts with.
inline constexpr std::string_view kAgentPrefix = "lakepact-";

}  // namespace lakepact::catalog
