#include "lake/catalogs/hive_client.h"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "support/base/back_off.h"
#include "support/base/text.h"

// The numbers are the field and exception ids of `hive_metastore.thrift`.

namespace lakepact::catalog {
namespace {

using std::chrono::milliseconds;
using thrift::Int32;
using thrift::Int64;
using thrift::Reply;
using thrift::Struct;
using thrift::Text;
using thrift::Value;

constexpr int kExclusive = 3;
constexpr int kTableLevel = 2;
constexpr int kAcquired = 1;
constexpr int kWaiting = 2;

/// `ShowLocksResponseElement`.
enum LockField : uint8_t { kLockId = 1, kLastHeartbeat = 8, kAgent = 13 };

/// A lock may be waited for through several other writers' calls.
constexpr int kTimeoutsPerLock = 3;
constexpr BackOff kLockBackOff = {milliseconds(20), milliseconds(500)};
constexpr size_t kMaxMessageBytes = 400;

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

HiveClient::HiveClient(const HiveSettings& settings, const MetastoreAddress& address,
                       const TableName& name, std::string agent)
    : settings_(settings),
      uri_(address.uri),
      database_(AsciiLower(name.database)),
      table_(AsciiLower(name.table)),
      agent_(std::move(agent)),
      connection_(address.host, address.port, settings.timeout) {
  // Like Hive's own client, this carries on if the server declines.
  if (settings.sends_user) {
    connection_.Call("set_ugi", {{1, Text(settings.user)}, {2, thrift::TextList({})}});
  }
}

std::optional<Value> HiveClient::GetTable() {
  constexpr int kNoSuchObject = 2;
  const Reply reply =
      connection_.Call("get_table_req", {{1, Struct({{1, Text(database_)}, {2, Text(table_)}})}});
  if (reply.fault == kNoSuchObject) return std::nullopt;
  if (reply.fault != 0) Refused("get_table_req", reply);
  return reply.result[1];
}

bool HiveClient::CreateTable(const Value& table) {
  constexpr int kInvalidObject = 2;
  EnsureDatabase();
  const Reply reply = connection_.Call("create_table", {{1, table}});
  if (reply.fault == 0) return true;
  // A race can also end in an error of the metastore's database.
  if (GetTable()) return false;
  Refused("create_table", reply,
          reply.fault == kInvalidObject ? "metadata.iceberg.table gives the entry another name"
                                        : "the metastore must be able to reach the table's folder");
}

void HiveClient::EnsureDatabase() {
  const auto exists = [&] {
    return connection_.Call("get_database", {{1, Text(database_)}}).fault == 0;
  };
  if (exists()) return;
  // It gets no location of ours, since dropping a database deletes its folder.
  const Reply reply = connection_.Call(
      "create_database",
      {{1, Struct({{1, Text(database_)}, {4, thrift::TextMap({})}, {6, Text(settings_.user)}})}});
  if (reply.fault != 0 && !exists()) {
    Refused("create_database", reply, "name a database with metadata.iceberg.database");
  }
}

bool HiveClient::AlterTable(const Value& table, const std::string& expected, bool ask_to_check) {
  constexpr const char* kMethod = "alter_table_with_environment_context";
  std::map<std::string, std::string> wishes = {{"DO_NOT_UPDATE_STATS", "true"}};
  if (ask_to_check) {
    wishes["expected_parameter_key"] = "metadata_location";
    wishes["expected_parameter_value"] = expected;
  }
  const Value context = thrift::TextMap(wishes);
  const Reply reply = connection_.Call(
      kMethod, {{1, Text(database_)}, {2, Text(table_)}, {3, table}, {4, Struct({{1, context}})}});
  if (reply.fault == 0) return true;
  // The server's exceptions do not tell a lost race from a refusal.
  const std::optional<Value> now = GetTable();
  if (!now || (*now)[9].ToStrings()["metadata_location"] != expected) return false;
  Refused(kMethod, reply);
}

void HiveClient::DropTable() {
  constexpr int kNoSuchObject = 1;
  const Reply reply = connection_.Call(
      "drop_table", {{1, Text(database_)}, {2, Text(table_)}, {3, thrift::Bool(false)}});
  if (reply.fault != 0 && reply.fault != kNoSuchObject) Refused("drop_table", reply);
}

void HiveClient::AllowColumnChanges() {
  // If the server does not offer this, the alteration says what is wrong.
  connection_.Call(
      "setMetaConf",
      {{1, Text("hive.metastore.disallow.incompatible.col.type.changes")}, {2, Text("false")}});
}

int64_t HiveClient::Lock() {
  const Value component = Struct(
      {{1, Int32(kExclusive)}, {2, Int32(kTableLevel)}, {3, Text(database_)}, {4, Text(table_)}});
  const Reply reply = connection_.Call("lock", {{1, Struct({{1, thrift::StructList({component})},
                                                            {3, Text(settings_.user)},
                                                            {4, Text(HostName())},
                                                            {5, Text(agent_)}})}});
  if (reply.fault != 0) {
    Refused("lock", reply,
            "if it has no transaction tables, set iceberg.engine.hive.lock-enabled=false in "
            "hive-site.xml");
  }
  const int64_t lock = reply.result[1].number;
  int64_t state = reply.result[2].number;
  const auto deadline = std::chrono::steady_clock::now() + kTimeoutsPerLock * settings_.timeout;
  if (state == kWaiting) BreakLapsedLocks(lock);
  for (int attempt = 0; state == kWaiting && std::chrono::steady_clock::now() < deadline;
       ++attempt) {
    kLockBackOff.Pause(attempt);
    state = Call("check_lock", {{1, Struct({{1, Int64(lock)}})}})[2].number;
  }
  if (state == kAcquired) return lock;
  throw Error(codes::kConflict,
              fmt::format("another writer holds the lock on {}.{} in the Hive Metastore at {}",
                          database_, table_, uri_),
              "Hive's SHOW LOCKS names it");
}

bool HiveClient::Heartbeat(int64_t lock) {
  constexpr int kNoSuchLock = 1;
  const Reply reply = connection_.Call("heartbeat", {{1, Struct({{1, Int64(lock)}})}});
  if (reply.fault != 0 && reply.fault != kNoSuchLock) Refused("heartbeat", reply);
  return reply.fault == 0;
}

void HiveClient::Unlock(int64_t lock) {
  // A lock that is gone already is as good as released.
  connection_.Call("unlock", {{1, Struct({{1, Int64(lock)}})}});
}

void HiveClient::UnlockAll() {
  for (const Value& lock : ListLocks()) {
    if (lock[kAgent].text == agent_) Unlock(lock[kLockId].number);
  }
}

std::vector<Value> HiveClient::ListLocks() {
  return Call("show_locks", {{1, Struct({{1, Text(database_)}, {2, Text(table_)}})}})[1].items;
}

/// A metastore without its housekeeping threads would keep a killed run's lock for ever. The time
/// is read off the lock just asked for, so that only the server's clock counts.
void HiveClient::BreakLapsedLocks(int64_t own) {
  const std::vector<Value> locks = ListLocks();
  const auto mine =
      std::ranges::find(locks, own, [](const Value& lock) { return lock[kLockId].number; });
  if (mine == locks.end()) return;
  const int64_t cutoff = (*mine)[kLastHeartbeat].number - settings_.lock_lifetime.count();
  for (const Value& lock : locks) {
    if (lock[kAgent].text.starts_with(kAgentPrefix) && lock[kLastHeartbeat].number < cutoff) {
      Unlock(lock[kLockId].number);
    }
  }
}

Value HiveClient::Call(const std::string& method, std::vector<thrift::Field> arguments) {
  Reply reply = connection_.Call(method, std::move(arguments));
  if (reply.fault != 0) Refused(method, reply);
  return std::move(reply.result);
}

void HiveClient::Refused(const std::string& method, const Reply& reply, std::string hint) const {
  // A stack trace may follow the first line.
  const std::string cause =
      reply.message.substr(0, std::min(reply.message.find('\n'), kMaxMessageBytes));
  throw Error(codes::kIo,
              fmt::format("the Hive Metastore at {} refused {} for {}.{}: {}", uri_, method,
                          database_, table_, Printable(cause)),
              std::move(hint));
}

}  // namespace lakepact::catalog
