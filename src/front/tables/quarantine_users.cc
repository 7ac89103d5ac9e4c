#include "front/tables/quarantine_users.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "front/tables/quarantines.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/table/runs.h"
#include "run/plan/destinations.h"
#include "support/io/cleanup.h"

namespace lakepact::app {
namespace {

template <typename Read>
auto UnlessDamaged(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt && error.code() != codes::kUnsupported) throw;
    return std::nullopt;
  }
}

// Claims count too, since their runs may have committed.
std::vector<table::RunIdentity> ReadSoundRuns(const paimon::Store& store) {
  const std::vector<table::RunRecord> records = table::RunLog(store).Sound();
  std::vector<table::RunIdentity> runs;
  runs.reserve(records.size());
  for (const table::RunRecord& record : records) {
    runs.push_back(record.committed.run.WithoutInput());
  }
  return runs;
}

std::string ContractOfRun(const table::RunIdentity& run) {
  return table::FindProperty(run.properties, table::kContractKey).value_or("");
}

std::string QuarantineOfRun(const table::RunIdentity& run) {
  return table::FindProperty(run.properties, std::string(kQuarantineProperty)).value_or("");
}

std::map<std::string, RecordedRuns> ReadUsers(FileSystem& fs, const table::Location& quarantine) {
  const std::string wanted = FullName(quarantine);
  std::map<std::string, RecordedRuns> users;
  for (const table::Location& other : ListTables(fs, quarantine.warehouse)) {
    const paimon::Store store = StoreAt(fs, other);
    const std::string name = FullName(other);
    // A quarantine repeats the records of its tables.
    const std::optional<paimon::TableSchema> schema = FindSoundSchema(store);
    if (schema && IsQuarantine(*schema)) continue;
    RecordedRuns runs = RecordedRuns::Of(store);
    if (name + "_quarantine" == wanted || runs.quarantines.contains(wanted)) {
      users.emplace(name, std::move(runs));
    }
  }
  return users;
}

}  // namespace

RecordedRuns RecordedRuns::Of(const paimon::Store& store) {
  RecordedRuns runs;
  for (const table::RunIdentity& run : ReadSoundRuns(store)) {
    runs.ids.insert(run.id);
    runs.contracts.insert(ContractOfRun(run));
    runs.quarantines.insert(QuarantineOfRun(run));
  }
  runs.contracts.erase("");
  runs.quarantines.erase("");
  return runs;
}

std::optional<paimon::TableSchema> FindSoundSchema(const paimon::Store& store) {
  return UnlessDamaged([&] { return store.LatestSchema(); });
}

std::optional<table::Location> OwnQuarantineOf(const table::Location& table) {
  table::Location own = table;
  own.name += "_quarantine";
  const bool is_name =
      io::BestEffort([&] { paimon::TableRoot(own.warehouse, own.database, own.name); });
  return is_name ? std::optional(std::move(own)) : std::nullopt;
}

std::optional<table::Location> FindOwnQuarantine(FileSystem& fs, const table::Location& table) {
  std::optional<table::Location> own = OwnQuarantineOf(table);
  const auto schema = own ? FindTable(fs, *own) : std::nullopt;
  return schema && IsQuarantine(*schema) ? std::move(own) : std::nullopt;
}

std::vector<std::string> FindQuarantineUsers(FileSystem& fs, const table::Location& quarantine) {
  return {std::from_range, std::views::keys(ReadUsers(fs, quarantine))};
}

QuarantineShare FindShare(FileSystem& fs, const table::Location& table, const RecordedRuns& runs,
                          const table::Location& quarantine) {
  const std::string name = FullName(quarantine);
  const bool is_own = name == FullName(table) + "_quarantine";
  const std::vector<table::RunIdentity> stored = ReadSoundRuns(StoreAt(fs, quarantine));
  // A run names its quarantine unless that is its table's own.
  const auto is_guest = [&](const table::RunIdentity& run) { return QuarantineOfRun(run) == name; };
  std::map<std::string, RecordedRuns> others;
  if (!is_own || std::ranges::any_of(stored, is_guest)) others = ReadUsers(fs, quarantine);
  others.erase(FullName(table));

  QuarantineShare share{.is_sole_user = others.empty()};
  for (const table::RunIdentity& run : stored) {
    // A run commits to its quarantine first. If it died then, only its contract tells whose it is.
    const bool is_recorded = runs.ids.contains(run.id);
    const auto claims = [&](const RecordedRuns& other) {
      return other.ids.contains(run.id) ||
             (!is_recorded && other.contracts.contains(ContractOfRun(run)));
    };
    const bool is_ours = (is_own && !is_guest(run)) ||
                         ((is_recorded || runs.contracts.contains(ContractOfRun(run))) &&
                          std::ranges::none_of(std::views::values(others), claims));
    if (is_ours) {
      share.runs.insert(run.id);
    } else {
      share.is_sole_user = false;
    }
  }
  return share;
}

}  // namespace lakepact::app
