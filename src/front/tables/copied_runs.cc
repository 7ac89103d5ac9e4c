#include "front/tables/copied_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include <functional>
#include <map>
#include <optional>
#include "front/tables/quarantines.h"
#include "lake/paimon/table/table_journal.h"
#include "run/slice/quarantined.h"
#include "sinks/all/connectors.h"
#include "sinks/partitions/overwrite_record.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/checkpoint/replayable.h"
#include "sources/tables/delivery_places.h"
#include "sources/tables/moved_tables.h"

namespace lakepact::app {
namespace {

std::string LocationOfOrigin(const table::Origin& origin) {
  return origin.delivery > 0 ? fmt::format("{}#{}", origin.name, origin.delivery) : origin.name;
}

// A replay commits its rows late, but they keep the place of their first delivery.
void SortByDelivery(const paimon::Store& store, std::vector<table::Origin>& origins) {
  const source::DeliveryPlaces places = source::FindDeliveryPlaces(
      store.fs(), store.root(),
      {std::from_range, std::views::transform(origins, LocationOfOrigin)});
  const auto delivery_of = [&](const table::Origin& origin) {
    const auto place = places.find(LocationOfOrigin(origin));
    return place == places.end() ? source::Delivery{origin.commit} : place->second.latest;
  };
  std::ranges::stable_sort(origins, {}, delivery_of);
  for (table::Origin& origin : origins) origin.commit = delivery_of(origin).commit;
}

// A replay into a key table must know whether a row arrived before the stored one of its key.
void RecordArrivals(table::CommittedRun& committed) {
  const auto property = committed.run.properties.find(table::kIntakeProperty);
  if (property == committed.run.properties.end()) return;
  source::Intake intake = source::ParseIntake(property->second);
  for (source::TakenFile& file : intake.files) {
    file.arrival = upkeep::ArrivalOfCommit(committed.snapshot_id);
  }
  property->second = source::Serialize(intake);
}

// By location, the digests of the partitions that a file has rows in. Only an overwrite tells.
std::map<std::string, std::set<std::string>> RecordedPartitions(const source::Checkpoint& past) {
  std::map<std::string, std::set<std::string>> known;
  for (const source::PastRun& run : past.runs) {
    const auto record = sink::OverwriteRecord::Parse(run.overwrite);
    for (const source::TakenFile& file : run.intake.files) {
      if (record && record->files.contains(file.location)) {
        known[file.location] = record->files.at(file.location);
      } else if (!run.intake.is_replay()) {
        known.erase(file.location);
      }
    }
  }
  return known;
}

bool HasRowsBeforeOverwrite(const source::Checkpoint& past, const Quarantined& quarantined) {
  auto known = RecordedPartitions(past);
  // What all the later overwrites have replaced.
  std::optional<sink::OverwriteRecord> later;
  const auto may_be_replaced = [&](const std::set<std::string>& partitions) {
    const auto is_replaced = [&](const auto& each) { return later->partitions.contains(each); };
    return later && (partitions.empty() || !later->open_columns.empty() ||
                     std::ranges::any_of(partitions, is_replaced));
  };
  std::set<std::string_view> taken_later;
  for (const source::PastRun& run : std::views::reverse(past.runs)) {
    for (const source::TakenFile& file : run.intake.files) {
      if (taken_later.insert(file.location).second &&
          quarantined.contains({run.run_id, file.location}) &&
          may_be_replaced(known[file.location])) {
        return true;
      }
    }
    if (run.intake.replaces_all) break;
    if (const auto record = sink::OverwriteRecord::Parse(run.overwrite)) {
      if (!later) later.emplace();
      later->partitions.insert_range(record->partitions);
      later->open_columns.append_range(record->open_columns);
    }
  }
  return false;
}

// `moved` has the present folders of the source tables that were renamed.
bool HasRowsToReplay(const source::Checkpoint& past, const Quarantined& quarantined,
                     const std::map<std::string, std::string>& moved) {
  return std::ranges::any_of(source::FindReplayable(past, moved), [&](const auto& each) {
    return quarantined.contains({each.run->run_id, each.file->location});
  });
}

// `problem` follows the name of the first quarantine whose rows are `in_the_way`.
void RefuseQuarantinedRows(FileSystem& fs, const table::Location& table,
                           const std::function<bool(const Quarantined&)>& in_the_way,
                           std::string_view problem) {
  for (const QuarantineTable& each : ListQuarantines(fs, table).tables) {
    const sink::Destination place = sink::TableAt(Locate({each.name, table.warehouse}));
    if (!in_the_way(ReadQuarantine(fs, place).rows)) continue;
    throw Error(codes::kUnsupported, fmt::format("{} {}", each.name, problem),
                fmt::format("first load them with `lakepact run --replay`; or give up replaying "
                            "them with `lakepact table drop {}`, after copying it to keep them",
                            each.name));
  }
}

}  // namespace

void AdaptPastToCopy(const upkeep::CopySource& source, const paimon::TableSchema& schema,
                     upkeep::CopyOptions& options) {
  options.sort_origins = [store = source.store](std::vector<table::Origin>& origins) {
    SortByDelivery(store, origins);
  };
  const bool repartitions = schema.partition_keys != source.schema.partition_keys;
  const bool gains_key = source.schema.primary_keys.empty() && !schema.primary_keys.empty();
  options.edit_run = [repartitions, gains_key](table::CommittedRun& committed) {
    // An incremental overwrite then reads a file again to find its partitions.
    if (repartitions) committed.run.properties.erase(table::kOverwriteProperty);
    if (gains_key) RecordArrivals(committed);
  };
}

void RequireReplayedBeforeOverwrites(FileSystem& fs, const table::Location& table) {
  const source::Checkpoint past =
      source::ReadCheckpoint(*table::OpenTableJournal(StoreAt(fs, table)));
  if (std::ranges::all_of(past.runs, [](const auto& run) { return run.overwrite.empty(); })) return;
  RefuseQuarantinedRows(
      fs, table, [&](const Quarantined& rows) { return HasRowsBeforeOverwrite(past, rows); },
      "has rows whose partitions may have been overwritten since, and under other partitions a "
      "replay could not tell");
}

void RequireReplayedBeforeNewKey(FileSystem& fs, const table::Location& table) {
  const source::Checkpoint past =
      source::ReadCheckpoint(*table::OpenTableJournal(StoreAt(fs, table)));
  const std::map<std::string, std::string> moved = source::FindMovedTables(fs, past);
  RefuseQuarantinedRows(
      fs, table, [&](const Quarantined& rows) { return HasRowsToReplay(past, rows, moved); },
      "has rows that await a replay, and only the present key tells which of them a newer change "
      "has superseded");
}

}  // namespace lakepact::app
