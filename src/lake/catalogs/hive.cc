#include "lake/catalogs/hive.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "lake/catalogs/hive_client.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"

namespace lakepact::catalog {
namespace {

using thrift::Int32;
using thrift::Struct;
using thrift::StructList;
using thrift::Text;
using thrift::TextMap;
using thrift::Value;

enum TableField : uint8_t {
  kName = 1,
  kDatabase = 2,
  kOwner = 3,
  kCreated = 4,
  kDescriptor = 7,
  kPartitionKeys = 8,
  kParameters = 9,
  kTableType = 12,
};

enum DescriptorField : uint8_t {
  kColumns = 1,
  kLocation = 2,
  kInputFormat = 3,
  kOutputFormat = 4,
  kSerde = 7,
  kDescriptorParameters = 10,
};

/// Each lost round means that another writer has moved the entry.
constexpr int kMaxHiveRounds = 20;
/// To one address, while it answers and then drops the connection.
constexpr int kMaxConnections = 3;

std::string IcebergClass(std::string_view name) {
  return fmt::format("org.apache.iceberg.mr.hive.HiveIceberg{}", name);
}

Value HiveColumns(const Version& version) {
  const iceberg::TableMetadata& metadata = version.metadata;
  std::vector<Value> columns;
  for (const iceberg::Field& field : metadata.FindSchema(metadata.current_schema_id)->columns()) {
    columns.push_back(Struct({{1, Text(AsciiLower(field.name))}, {2, Text(HiveType(field.type))}}));
  }
  return StructList(std::move(columns));
}

bool HasColumnsOf(const Value& entry, const Version& version) {
  // The server lowers names by Java's rules, so only their ASCII can be compared.
  const auto plain = [](const Value& column) {
    std::string name = column[1].text;
    std::erase_if(name, [](char c) { return (c & 0x80) != 0; });
    return std::pair(name, column[2].text);
  };
  return std::ranges::equal(entry[kDescriptor][kColumns].items, HiveColumns(version).items, {},
                            plain, plain);
}

/// `entry`, showing `version`. All else in it stays.
Value Showing(Value entry, const Version& version) {
  thrift::Strings parameters = entry[kParameters].ToStrings();
  PointTo(version, parameters);
  // The server then sets it afresh.
  parameters.erase("transient_lastDdlTime");
  entry.Set(kParameters, TextMap(parameters));
  if (!HasColumnsOf(entry, version)) {
    Value descriptor = entry[kDescriptor];
    descriptor.Set(kColumns, HiveColumns(version));
    entry.Set(kDescriptor, std::move(descriptor));
  }
  return entry;
}

/// One try at bringing an entry up to date, over one connection.
class HiveRegistration {
 public:
  /// Sets `may_hold_lock` for as long as a lost connection could leave a lock behind.
  HiveRegistration(const HiveSettings& settings, HiveClient& client, const View& view,
                   bool& may_hold_lock)
      : settings_(settings), client_(client), view_(view), may_hold_lock_(may_hold_lock) {}

  void Run() {
    ReleaseLocks();
    for (int round = 0; round < kMaxHiveRounds; ++round) {
      if (Look()) return;
      if (UsesLock() ? WriteLocked() : Write()) return;
    }
    throw Error(codes::kConflict,
                fmt::format("other writers keep changing {}.{} in the Hive Metastore",
                            view_.database, view_.table));
  }

  void ReleaseLocks() {
    if (may_hold_lock_) client_.UnlockAll();
    may_hold_lock_ = false;
  }

 private:
  /// Reads the entry and then the view, and says whether they agree.
  bool Look() {
    entry_ = client_.GetTable();
    version_ = view_.newest();
    if (!entry_) return false;
    const std::string pointer = Parameter("metadata_location");
    const std::string& folder = (*entry_)[kDescriptor][kLocation].text;
    if (!IsOwnEntry(pointer, folder, version_)) {
      ThrowForeignEntry(view_, Printable(pointer.empty() ? folder : pointer));
    }
    return PointsToVersion() && HasColumnsOf(*entry_, version_);
  }

  bool PointsToVersion() const {
    return Parameter("metadata_location") == version_.location &&
           Parameter("uuid") == version_.metadata.table_uuid;
  }

  std::string Parameter(const char* key) const {
    return entry_ ? (*entry_)[kParameters].ToStrings()[key] : "";
  }

  bool UsesLock() const {
    const std::string choice = Parameter("engine.hive.lock-enabled");
    return choice.empty() ? settings_.locks : EqualsIgnoreAsciiCase(choice, "true");
  }

  bool WriteLocked() {
    may_hold_lock_ = true;
    const int64_t lock = client_.Lock();
    const bool done = Look() || (client_.Heartbeat(lock) && Write());
    client_.Unlock(lock);
    may_hold_lock_ = false;
    return done;
  }

  /// The metastore's reply holds no table, so the entry is read back. False after a lost race.
  bool Write() {
    if (!Send()) return false;
    const std::string before = Parameter("metadata_location");
    entry_ = client_.GetTable();
    if (PointsToVersion()) return true;
    // A racer may have moved it on, or, where nothing is locked or checked, back.
    const std::string now = Parameter("metadata_location");
    if (now != before || !std::exchange(was_ignored_, true)) return false;
    throw Error(
        codes::kIo,
        fmt::format("the Hive Metastore accepted {} for {}.{}, but shows {}", version_.location,
                    view_.database, view_.table, now.empty() ? "no such table" : Printable(now)),
        "look for a hook, a cache or a proxy in front of the metastore's database");
  }

  bool Send() {
    if (!entry_) return client_.CreateTable(Showing(NewEntry(), version_));
    if (!HasColumnsOf(*entry_, version_)) client_.AllowColumnChanges();
    // A lock makes the check needless, and Hive 4.0.1 fails it where parameters are CLOBs.
    return client_.AlterTable(Showing(*entry_, version_), Parameter("metadata_location"),
                              /*ask_to_check=*/!may_hold_lock_);
  }

  /// With the classes by which Hive itself reads Iceberg.
  Value NewEntry() const {
    const Value descriptor =
        Struct({{kLocation, Text(version_.metadata.location)},
                {kInputFormat, Text(IcebergClass("InputFormat"))},
                {kOutputFormat, Text(IcebergClass("OutputFormat"))},
                {kSerde, Struct({{2, Text(IcebergClass("SerDe"))}, {3, TextMap({})}})},
                {kDescriptorParameters, TextMap({})}});
    return Struct({{kName, Text(client_.table())},
                   {kDatabase, Text(client_.database())},
                   {kOwner, Text(settings_.user)},
                   {kCreated, Int32(static_cast<int32_t>(NowMillis() / 1000))},
                   {kDescriptor, descriptor},
                   {kPartitionKeys, StructList({})},
                   {kParameters, TextMap({{"storage_handler", IcebergClass("StorageHandler")},
                                          {"DO_NOT_UPDATE_STATS", "true"}})},
                   {kTableType, Text("EXTERNAL_TABLE")}});
  }

  const HiveSettings& settings_;
  HiveClient& client_;
  const View& view_;
  bool& may_hold_lock_;
  std::optional<Value> entry_;
  Version version_;
  bool was_ignored_ = false;
};

class Hive final : public Catalog {
 public:
  explicit Hive(HiveSettings settings) : settings_(std::move(settings)) {}

  void Register(const View& view) override {
    agent_ = fmt::format("{}{}", kAgentPrefix, NewUuid());
    may_hold_lock_ = false;
    std::string failures;
    for (const MetastoreAddress& address : settings_.addresses) {
      const std::optional<std::string> failure = RegisterAt(address, view);
      if (!failure) return;
      failures +=
          fmt::format("{} at {} ({})", failures.empty() ? "" : " or", address.uri, *failure);
    }
    throw Error(codes::kIo, "no Hive Metastore answers" + failures,
                "it must speak plain Thrift, without Kerberos (SASL) or TLS; a slow one needs a "
                "higher metadata.iceberg.timeout");
  }

 private:
  /// Why the address gave no answer, or nullopt when done. A lost reply needs no special care,
  /// since every try starts by looking.
  std::optional<std::string> RegisterAt(const MetastoreAddress& address, const View& view) {
    for (int connections = 1;; ++connections) {
      std::optional<HiveClient> client;
      try {
        client.emplace(settings_, address, view, agent_);
        HiveRegistration(settings_, *client, view, may_hold_lock_).Run();
        return std::nullopt;
      } catch (const Error& error) {
        if (error.code() != codes::kNoReply) {
          io::BestEffort(
              [&] { HiveRegistration(settings_, *client, view, may_hold_lock_).ReleaseLocks(); });
          throw;
        }
        const bool may_recover =
            may_hold_lock_ ? client.has_value() : client && client->responsive();
        if (!may_recover || connections == kMaxConnections) return error.what();
      }
    }
  }

  HiveSettings settings_;
  std::string agent_;
  bool may_hold_lock_ = false;
};

}  // namespace

std::unique_ptr<Catalog> OpenHive(const Settings& settings) {
  return std::make_unique<Hive>(ReadHiveSettings(settings));
}

}  // namespace lakepact::catalog
