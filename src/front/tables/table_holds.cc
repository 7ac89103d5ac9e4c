#include "front/tables/table_holds.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "front/tables/quarantines.h"
#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/table/table_journal.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/upkeep/references.h"
#include "run/slice/quarantined.h"
#include "sinks/all/connectors.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/checkpoint/replayable.h"
#include "sources/tables/source_hold.h"
#include "sources/tables/table_identity.h"
#include "sources/tables/table_source.h"
#include "support/base/calendar.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using table::HoldKind;
using table::ReaderHold;

// One table's use of the history of `source`, which may be that table itself.
class Adoption {
 public:
  Adoption(const paimon::Store& source, const table::Location& reader)
      : source_(source),
        reader_(reader),
        has_key_(!source.LatestSchema().value().primary_keys.empty()),
        checkpoint_(
            source::ReadCheckpoint(*table::OpenTableJournal(StoreAt(source.fs(), reader)))) {}

  void HoldLoadAndReplay() const {
    std::set<int64_t> bases;
    std::set<const source::PastRun*> runs;
    std::map<std::string, bool> verdicts = {{"", false}, {source_.root(), true}};
    for (const source::PastRun& run : checkpoint_.runs) {
      const auto [verdict, is_new] = verdicts.try_emplace(run.intake.table.location);
      if (is_new) verdict->second = IsOfSource(run.intake.table);
      if (!verdict->second) continue;
      runs.insert(&run);
      if (run.intake.is_replay()) continue;
      // The next load takes the deletes that full loads have passed over.
      const bool follows =
          run.intake.mode != source::Intake::Mode::kFull || run.intake.replaces_all;
      if (follows) bases.clear();
      if (bases.size() > 1) bases.erase(std::prev(bases.end()));
      bases.insert(run.intake.table.snapshot_id);
    }
    if (bases.empty()) return;
    PutIfMissing({.since = *bases.begin(), .snapshots = has_key_ ? bases : std::set<int64_t>()});
    ReaderHold replay{.kind = HoldKind::kReplay, .since = INT64_MAX};
    ForEachPending([&](const source::PastRun& run, const source::TakenFile& file) {
      if (!runs.contains(&run)) return;
      replay.since = std::min(replay.since, run.intake.table.snapshot_id);
      if (has_key_) replay.files.emplace(io::BaseName(source::WithoutSuffix(file.location)));
    });
    if (replay.since != INT64_MAX) PutIfMissing(std::move(replay));
  }

  // Early releases recorded neither when a row arrived nor what an overwrite replaced. A replay of
  // their rows finds both in the table's own snapshots.
  void HoldOwnReplay() const {
    ReaderHold replay{.kind = HoldKind::kReplay, .since = INT64_MAX};
    int64_t oldest = INT64_MAX;
    ForEachPending([&](const source::PastRun& run, const source::TakenFile& file) {
      oldest = std::min(oldest, run.snapshot_id);
      if (!has_key_ || file.arrival != 0) return;
      replay.snapshots.insert(file.arrival_snapshot_id != 0 ? file.arrival_snapshot_id
                                                            : run.snapshot_id);
    });
    for (const source::PastRun& run : checkpoint_.runs) {
      if (run.snapshot_id <= oldest || run.settings || !run.overwrite.empty()) continue;
      const std::optional<paimon::Snapshot> snapshot = source_.FindSnapshot(run.snapshot_id);
      if (snapshot && snapshot->commit_kind == paimon::CommitKind::kOverwrite) {
        replay.snapshots.insert(snapshot->id);
      }
    }
    if (replay.snapshots.empty()) return;
    replay.since = *replay.snapshots.begin();
    PutIfMissing(std::move(replay));
  }

 private:
  bool IsOfSource(const source::TableVersion& read) const {
    const std::optional<paimon::Snapshot> latest = source_.LatestSnapshot();
    // A copy has the commits of its original too, but is not what was read while that exists.
    return latest && !paimon::Store(source_.fs(), read.location).LatestSchema() &&
           source::IsEarlierVersion(source_.fs(), read,
                                    {source_.root(), latest->id, CommitIdentity(*latest)});
  }

  void ForEachPending(
      const std::function<void(const source::PastRun&, const source::TakenFile&)>& visit) const {
    Quarantined rows;
    for (const QuarantineTable& each : ListQuarantines(source_.fs(), reader_).tables) {
      const table::Location location = Locate({each.name, reader_.warehouse});
      rows.merge(ReadQuarantine(source_.fs(), sink::TableAt(location)).rows);
    }
    for (const source::LastTaking& each : source::FindReplayable(checkpoint_)) {
      if (rows.contains({each.run->run_id, each.file->location})) visit(*each.run, *each.file);
    }
  }

  void PutIfMissing(ReaderHold hold) const {
    hold.reader = FullName(reader_);
    if (!table::FindHold(source_, hold.reader, hold.kind)) table::PutHold(source_, hold);
  }

  const paimon::Store& source_;
  table::Location reader_;
  bool has_key_;
  source::Checkpoint checkpoint_;
};

void ForEachHoldOf(FileSystem& fs, const table::Location& reader,
                   const std::function<void(const paimon::Store&, ReaderHold)>& visit) {
  io::BestEffort([&] {
    for (const table::Location& location : ListTables(fs, reader.warehouse)) {
      const paimon::Store store = StoreAt(fs, location);
      for (const HoldKind kind : {HoldKind::kLoad, HoldKind::kReplay}) {
        io::BestEffort([&] {
          if (auto hold = table::FindHold(store, FullName(reader), kind))
            visit(store, *std::move(hold));
        });
      }
    }
  });
}

}  // namespace

void AdoptReaders(FileSystem& fs, const table::Location& location, Diagnostics& findings) {
  const paimon::Store store(fs, io::Absolute(StoreAt(fs, location).root()));
  for (const table::Location& other : ListTables(fs, location.warehouse)) {
    try {
      const Adoption adoption(store, other);
      if (FullName(other) == FullName(location)) {
        adoption.HoldOwnReplay();
      } else {
        adoption.HoldLoadAndReplay();
      }
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt && error.code() != codes::kUnsupported &&
          error.code() != codes::kNotFound && error.code() != codes::kConflict) {
        throw;
      }
      findings.Add({.code = codes::kSourceNotHeld,
                    .severity = Severity::kWarning,
                    .message = fmt::format("cannot tell whether {} needs the history of {}: {}",
                                           FullName(other), FullName(location), error.what()),
                    .hint = "if it loads from that table, its next load says so"});
    }
  }
}

void TransferHolds(FileSystem& fs, const table::Location& from, const table::Location& to,
                   Diagnostics& findings) {
  ForEachHoldOf(fs, from, [&](const paimon::Store& store, ReaderHold hold) {
    hold.reader = FullName(to);
    table::PutHold(store, hold);
  });
  io::BestEffort([&] {
    if (!FindTable(fs, from)) {
      ReleaseHoldsOf(fs, from);
      AdoptReaders(fs, to, findings);
      return;
    }
    // If the copy takes the original's name, the readers in this warehouse are adopted then.
    for (const ReaderHold& hold : table::ListHolds(StoreAt(fs, from))) {
      if (hold.reader.contains('/')) table::PutHold(StoreAt(fs, to), hold);
    }
  });
}

void ReleaseHoldsOf(FileSystem& fs, const table::Location& reader) {
  ForEachHoldOf(fs, reader, [](const paimon::Store& store, const ReaderHold& hold) {
    table::ReleaseHold(store, hold.reader, hold.kind);
  });
}

bool ReleaseReader(const paimon::Store& store, const std::string& reader) {
  const std::optional<upkeep::Consumer> consumer = upkeep::SlowestConsumer(store);
  const bool is_consumer = consumer && consumer->name == reader;
  if (is_consumer) store.fs().Delete(io::Join(store.root(), "consumer/consumer-" + reader));
  const bool had_load = table::ReleaseHold(store, reader, HoldKind::kLoad);
  return table::ReleaseHold(store, reader, HoldKind::kReplay) || had_load || is_consumer;
}

Json HoldsJson(const paimon::Store& store) {
  Json holds = Json::array();
  for (const ReaderHold& hold : table::ListHolds(store)) {
    holds.push_back({{"reader", hold.reader},
                     {"kind", NameOf(hold.kind)},
                     {"since_snapshot", hold.since},
                     {"snapshots", hold.snapshots},
                     {"files", hold.files.size()},
                     {"updated_at", FormatTimestamp(hold.time_millis * 1000) + "Z"}});
  }
  if (const std::optional<upkeep::Consumer> consumer = upkeep::SlowestConsumer(store)) {
    holds.push_back({{"reader", consumer->name},
                     {"kind", "consumer"},
                     {"since_snapshot", consumer->next_snapshot},
                     {"snapshots", Json::array()},
                     {"files", 0},
                     {"updated_at", nullptr}});
  }
  return holds;
}

}  // namespace lakepact::app
