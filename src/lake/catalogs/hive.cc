#include "lake/catalogs/hive.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "lake/catalogs/entries.h"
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
/// The limit on connections to one address that answers and then drops each of them.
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

/// One entry, over one connection.
class HiveEntry {
 public:
  /// Sets `may_hold_lock` for as long as a lost connection could leave a lock behind.
  HiveEntry(const HiveSettings& settings, HiveClient& client, const TableName& name,
            bool& may_hold_lock)
      : settings_(settings), client_(client), name_(name), may_hold_lock_(may_hold_lock) {}

  void Register(const NewestVersion& newest) {
    for (int round = 0; round < kMaxHiveRounds; ++round) {
      if (Look(newest)) return;
      const auto write_locked = [&](int64_t lock) {
        return Look(newest) || (client_.Heartbeat(lock) && Write());
      };
      if (UsesLock() ? Locked(write_locked) : Write()) return;
    }
    throw Error(codes::kConflict,
                fmt::format("other writers keep changing {}.{} in the Hive Metastore",
                            name_.database, name_.table));
  }

  std::optional<Entry> Load() {
    entry_ = client_.GetTable();
    return entry_ ? std::optional(EntryOf(name_, AllParameters())) : std::nullopt;
  }

  /// `base` is empty for a creation. `in_doubt` is set while a write has had no answer, and may be
  /// set from an earlier connection.
  bool Commit(const std::string& base, const Version& next, bool& in_doubt) {
    version_ = next;
    entry_ = client_.GetTable();
    if (!UsesLock()) return Swap(base, std::nullopt, in_doubt);
    return Locked([&](int64_t lock) {
      entry_ = client_.GetTable();
      return Swap(base, lock, in_doubt);
    });
  }

  void Remove() { client_.DropTable(); }

  void ReleaseLocks() {
    if (may_hold_lock_) client_.UnlockAll();
    may_hold_lock_ = false;
  }

 private:
  /// Reads the entry and then the view, and says whether they agree.
  bool Look(const NewestVersion& newest) {
    entry_ = client_.GetTable();
    version_ = newest();
    if (!entry_) return false;
    const std::string pointer = Parameter("metadata_location");
    const std::string& folder = (*entry_)[kDescriptor][kLocation].text;
    if (!IsOwnEntry(pointer, folder, version_)) {
      ThrowForeignEntry(name_, Printable(pointer.empty() ? folder : pointer));
    }
    return PointsToVersion() && HasColumnsOf(*entry_, version_);
  }

  bool PointsToVersion() const {
    return Parameter("metadata_location") == version_.location &&
           Parameter("uuid") == version_.metadata.table_uuid;
  }

  Parameters AllParameters() const {
    return entry_ ? (*entry_)[kParameters].ToStrings() : Parameters();
  }

  std::string Parameter(const char* key) const { return AllParameters()[key]; }

  bool UsesLock() const {
    const std::string choice = Parameter("engine.hive.lock-enabled");
    return choice.empty() ? settings_.locks : EqualsIgnoreAsciiCase(choice, "true");
  }

  bool Locked(const std::function<bool(int64_t lock)>& action) {
    may_hold_lock_ = true;
    const int64_t lock = client_.Lock();
    const bool done = action(lock);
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
    // The entry does not point to our version. A racing writer may have moved it forward, or even
    // back if the metastore neither locks nor checks.
    const std::string now = Parameter("metadata_location");
    if (now != before || !std::exchange(was_ignored_, true)) return false;
    throw Error(
        codes::kIo,
        fmt::format("the Hive Metastore accepted {} for {}.{}, but shows {}", version_.location,
                    name_.database, name_.table, now.empty() ? "no such table" : Printable(now)),
        "look for a hook, a cache or a proxy in front of the metastore's database");
  }

  /// Writes only if the entry, as just read, still points to `base`.
  bool Swap(const std::string& base, std::optional<int64_t> lock, bool& in_doubt) {
    const bool was_in_doubt = in_doubt;
    const bool is_unchanged = base.empty() ? !entry_ : Parameter("metadata_location") == base;
    if (is_unchanged && (!lock || client_.Heartbeat(*lock))) {
      in_doubt = true;
      try {
        if (Send()) return true;
      } catch (const Error& error) {
        if (error.code() != codes::kNoReply) in_doubt = was_in_doubt;
        throw;
      }
      entry_ = client_.GetTable();
    } else if (!was_in_doubt) {
      return false;
    }
    return HasLanded(name_, AllParameters(), base, version_.location, !was_in_doubt);
  }

  bool Send() {
    if (!entry_) return client_.CreateTable(Showing(NewEntry(), version_));
    if (!HasColumnsOf(*entry_, version_)) client_.AllowColumnChanges();
    // The server need not check the old location if we hold a lock. That is as well, because the
    // check fails in Hive 4.0.1 where parameters are stored as CLOBs.
    return client_.AlterTable(Showing(*entry_, version_), Parameter("metadata_location"),
                              /*ask_to_check=*/!may_hold_lock_);
  }

  /// A new entry, which names the classes that Hive itself needs to read an Iceberg table.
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
  const TableName& name_;
  bool& may_hold_lock_;
  std::optional<Value> entry_;
  Version version_;
  bool was_ignored_ = false;
};

class Hive final : public Catalog {
 public:
  explicit Hive(HiveSettings settings) : settings_(std::move(settings)) {}

  std::optional<Entry> Load(const TableName& name) override {
    std::optional<Entry> loaded;
    Connect(name, [&](HiveEntry& entry) { loaded = entry.Load(); });
    return loaded;
  }

  bool Commit(const TableName& name, const std::optional<Entry>& base,
              const Version& next) override {
    bool in_doubt = false;
    bool landed = false;
    try {
      Connect(name, [&](HiveEntry& entry) {
        landed = entry.Commit(base ? base->metadata_location : "", next, in_doubt);
      });
    } catch (const Error& error) {
      if (!in_doubt || error.code() == codes::kCommitUnknown) throw;
      ThrowCommitUnknown(name, error.what());
    }
    return landed;
  }

  void Register(const TableName& name, const NewestVersion& newest) override {
    Connect(name, [&](HiveEntry& entry) { entry.Register(newest); });
  }

  void Remove(const TableName& name) override {
    Connect(name, [](HiveEntry& entry) { entry.Remove(); });
  }

 private:
  using Action = std::function<void(HiveEntry&)>;

  /// Runs `action` at the first address that answers, and again if the connection breaks.
  void Connect(const TableName& name, const Action& action) {
    agent_ = fmt::format("{}{}", kAgentPrefix, NewUuid());
    may_hold_lock_ = false;
    std::string failures;
    for (const MetastoreAddress& address : settings_.addresses) {
      const std::optional<std::string> failure = TryAt(address, name, action);
      if (!failure) return;
      failures +=
          fmt::format("{} at {} ({})", failures.empty() ? "" : " or", address.uri, *failure);
    }
    throw Error(codes::kIo, "no Hive Metastore answers" + failures,
                "it must speak plain Thrift, without Kerberos (SASL) or TLS; a slow one needs a "
                "higher metadata.iceberg.timeout");
  }

  /// Why the address gave no answer, or nullopt when done. A lost reply needs no special care,
  /// since every try starts by looking.
  std::optional<std::string> TryAt(const MetastoreAddress& address, const TableName& name,
                                   const Action& action) {
    for (int connections = 1;; ++connections) {
      std::optional<HiveClient> client;
      try {
        client.emplace(settings_, address, name, agent_);
        HiveEntry entry(settings_, *client, name, may_hold_lock_);
        entry.ReleaseLocks();
        action(entry);
        return std::nullopt;
      } catch (const Error& error) {
        if (error.code() != codes::kNoReply) {
          io::BestEffort(
              [&] { HiveEntry(settings_, *client, name, may_hold_lock_).ReleaseLocks(); });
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
