#include "front/tables/quarantines.h"

#include <algorithm>
#include <set>
#include <utility>

#include "front/tables/table_upkeep.h"
#include "lake/paimon/table/quarantine_notices.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/table/warehouse.h"
#include "run/plan/destinations.h"
#include "run/plan/table_owner.h"
#include "sinks/all/connectors.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

std::set<std::string> ValuesOf(const std::vector<table::RunRecord>& records,
                               std::string_view property) {
  std::set<std::string> values;
  for (const table::RunRecord& record : records) {
    const auto& properties = record.committed.run.properties;
    const auto found = properties.find(std::string(property));
    if (found != properties.end()) values.insert(found->second);
  }
  return values;
}

// A run commits to its quarantine first. If it died then, only the quarantine has its record.
void AddUnrecorded(FileSystem& fs, const table::Location& location,
                   const std::set<std::string>& contracts, std::set<std::string>& places) {
  for (const table::Location& other : ListTables(fs, location.warehouse)) {
    const std::string name = FullName(other);
    if (other.name == location.name + "_quarantine" || places.contains(name)) continue;
    const paimon::Store store = StoreAt(fs, other);
    std::optional<paimon::TableSchema> schema;
    try {
      schema = store.LatestSchema();
    } catch (const Error&) {
      continue;  // A table that cannot be read must not stop the work on another.
    }
    if (!schema || schema->comment != "Rows that failed the contract of " + location.name) continue;
    if (std::ranges::any_of(ValuesOf(table::RunLog(store).All(), table::kContractKey),
                            [&](const std::string& id) { return contracts.contains(id); })) {
      places.insert(name);
    }
  }
}

}  // namespace

std::optional<sink::Destination> FindPlainFiles(const std::string& path) {
  const std::optional<FileInfo> info = LocalFileSystem().Stat(path);
  if (!info) return std::nullopt;
  const std::vector<std::string> names =
      info->is_directory ? LocalFileSystem().ListNames(path) : std::vector{path};
  for (const sink::Connector& format : sink::Connectors()) {
    if (format.abilities.is_table) continue;
    if (std::ranges::any_of(names, [&](const std::string& name) {
          return AsciiLower(name).ends_with(format.extension);
        })) {
      return sink::Destination{.connector = &format, .path = path, .guards_formulas = true};
    }
  }
  return std::nullopt;
}

bool IsQuarantine(const paimon::TableSchema& schema) {
  return FindField(schema.fields, "_errors") && FindField(schema.fields, "_run_id");
}

Quarantines ListQuarantines(FileSystem& fs, const table::Location& location) {
  const paimon::Store table = OpenForUpkeep(fs, location);
  const std::vector<table::RunRecord> records = table::RunLog(table).All();
  std::set<std::string> places = ValuesOf(records, kQuarantineProperty);
  places.merge(table::ReadAnnouncedQuarantines(table));
  AddUnrecorded(fs, location, ValuesOf(records, table::kContractKey), places);
  const std::string own = FullName(location) + "_quarantine";
  places.erase(own);
  places.erase(FullName(location));
  std::vector<std::string> ordered = {own};
  ordered.append_range(places);

  Quarantines found;
  for (std::string& place : ordered) {
    if (place.starts_with('/')) {
      if (auto files = FindPlainFiles(place)) found.files.push_back(*std::move(files));
      continue;
    }
    paimon::Store store = StoreAt(fs, Locate({place, location.warehouse}));
    if (const auto schema = store.LatestSchema(); schema && IsQuarantine(*schema)) {
      found.tables.push_back({std::move(place), std::move(store)});
    }
  }
  return found;
}

}  // namespace lakepact::app
