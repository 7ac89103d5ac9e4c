#include "lake/paimon/upkeep/maintain.h"

#include <fmt/format.h>
#include <algorithm>
#include <exception>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/features.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/packed_history.h"
#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/upkeep/needs.h"
#include "lake/paimon/upkeep/pause.h"
#include "lake/paimon/upkeep/sweep.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/views/publish.h"
#include "lake/views/view.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

// Part of an expiry's cost depends on the table's size, so it waits for a tenth of the history.
constexpr int64_t kBatchesInHistory = 10;
constexpr int64_t kLargestBatch = 100;
// A longer backlog is left to the next commits.
constexpr int64_t kMostAfterCommit = 1000;
// A writer needs the snapshot that it builds on for a moment, whatever the options say.
constexpr int64_t kLeastGraceMillis = 1000;

// Only the times of these files matter.
constexpr std::string_view kSweptMark = "lakepact/upkeep/swept";
constexpr std::string_view kOfferedMark = "lakepact/upkeep/offered";

std::string TableNameOf(const paimon::Store& store) {
  return table::ReaderName(store, store.root());
}

class Caretaker {
 public:
  Caretaker(const paimon::Store& store, const paimon::TableSchema& schema)
      : store_(store),
        schema_(schema),
        settings_(schema.options),
        timeout_millis_(paimon::TimeoutMillis(schema.options)),
        grace_millis_(
            std::max(settings_.grace_millis, std::min(timeout_millis_, kLeastGraceMillis))),
        latest_(store.LatestSnapshotId().value_or(0)),
        earliest_(store.EarliestSnapshotId().value_or(0)),
        keep_(settings_.max_count) {}

  bool AfterCommit(Diagnostics& findings) {
    const int64_t count = latest_ - earliest_ + 1;
    if (count > keep_) keep_ -= std::min(keep_ / kBatchesInHistory, kLargestBatch);
    const bool is_sweep_due = IsSweepDue();
    if (!is_sweep_due && !IsBatchDue(count)) return false;
    if (Pause::IsInForce(store_, std::max(grace_millis_, timeout_millis_))) return false;
    settings_.limit = std::min(settings_.limit, kMostAfterCommit);
    // What holds history is told with each sweep, and not with each commit.
    Diagnostics unsaid;
    const ExpireResult result = Run(is_sweep_due, is_sweep_due ? findings : unsaid);
    if (result.snapshots.empty() && !is_sweep_due) return false;
    table::PackHistory(store_);
    return true;
  }

  ExpireResult Run(bool sweeps, Diagnostics& findings) const {
    // The mark comes first, so that a sweep which fails is not tried at every commit.
    if (sweeps && paimon::ExpiresItself(schema_.options)) {
      store_.fs().Put(io::Join(store_.root(), kSweptMark), "");
    }
    paimon::CheckFeatures(schema_);
    const Needs needs(store_, schema_);
    ExpireResult result;
    if (latest_ > 0 && paimon::ExpiresItself(schema_.options)) {
      result.snapshots = ExpireUnlessOvertaken(needs, sweeps, findings);
    }
    if (!sweeps) return result;
    needs.WarnOfAbandoned(settings_.age_millis, findings);
    result.orphans = RemoveOrphans(store_, schema_, settings_.leftover_millis, needs.held_files());
    return result;
  }

 private:
  // `ended` is when the snapshot ceased to be the newest.
  bool HasServed(int64_t id, int64_t ended) const {
    const int64_t newer = latest_ - id;
    const int64_t elapsed = NowMillis() - ended;
    return newer >= settings_.min_count && elapsed >= grace_millis_ &&
           (newer >= keep_ || elapsed >= settings_.age_millis);
  }

  bool IsBatchDue(int64_t count) const {
    int64_t batch = std::clamp<int64_t>(count / kBatchesInHistory, 1, kLargestBatch);
    if (count > keep_) batch = std::min(batch, count - keep_);
    if (batch >= count) return false;
    const std::optional<paimon::Snapshot> next = store_.FindSnapshot(earliest_ + batch);
    return !next || HasServed(next->id - 1, next->time_millis);
  }

  // The first sweep is due when the table is as old as a leftover has to be.
  bool IsSweepDue() const {
    std::optional<FileInfo> mark = store_.fs().Stat(io::Join(store_.root(), kSweptMark));
    if (!mark) mark = store_.fs().Stat(store_.SchemaPath(0));
    return !mark ||
           NowMillis() - mark->modified_ms >= std::max(settings_.leftover_millis, timeout_millis_);
  }

  std::vector<int64_t> ExpireUnlessOvertaken(const Needs& needs, bool sweeps,
                                             Diagnostics& findings) const {
    std::vector<int64_t> ids;
    try {
      ids = RemoveKeptSnapshots(store_, schema_, settings_.limit, [&](const Root& tag) {
        return !needs.IsHeld(tag.snapshot.id) && HasTagServed(tag);
      });
      const std::vector<Root> history = ReadDueHistory(needs, findings);
      if (history.empty() || (history.size() == 1 && ids.empty() && !sweeps)) return ids;
      needs.Preserve(history);
      ids.append_range(RemoveOldest(store_, schema_, history, needs.held_files()));
    } catch (const Error& error) {
      // Another expiry or a purge is at work, and finishes what this one has begun.
      if (error.code() != codes::kNotFound || store_.EarliestSnapshotId() == earliest_) throw;
    }
    return ids;
  }

  // Without its successor, a kept snapshot is known to have ended between its commit and its tag.
  bool HasTagServed(const Root& tag) const {
    const paimon::Snapshot& snapshot = tag.snapshot;
    if (const auto next = table::FindKeptSnapshot(store_, snapshot.id + 1)) {
      return HasServed(snapshot.id, next->time_millis);
    }
    const std::optional<FileInfo> file = store_.fs().Stat(tag.path);
    return file && NowMillis() - file->modified_ms >= grace_millis_ &&
           HasServed(snapshot.id, snapshot.time_millis);
  }

  // A slow writer may create a snapshot under an id that has been freed, and then takes it back.
  bool IsBeingWithdrawn(const paimon::Snapshot& snapshot, const paimon::Snapshot& next) const {
    const auto parent = paimon::FindOption(next.properties, paimon::kParentProperty);
    const bool is_stray =
        next.id != snapshot.id + 1 || (parent && *parent != paimon::CommitIdentity(snapshot));
    return is_stray && NowMillis() - snapshot.time_millis < timeout_millis_;
  }

  // The snapshots that can go, and the first that stays.
  std::vector<Root> ReadDueHistory(const Needs& needs, Diagnostics& findings) const {
    std::vector<Root> history;
    for (int64_t id = earliest_; id <= latest_ && std::ssize(history) <= settings_.limit; ++id) {
      if (!store_.fs().Stat(store_.SnapshotPath(id))) continue;
      Root next = ReadRoot(store_, store_.SnapshotPath(id));
      if (!history.empty()) {
        const paimon::Snapshot& last = history.back().snapshot;
        if (IsBeingWithdrawn(last, next.snapshot)) return {};
        if (!HasServed(last.id, next.snapshot.time_millis)) break;
        if (std::optional<Diagnostic> obstacle = needs.FindObstacle(next.snapshot)) {
          obstacle->message = fmt::format("{}: {}", TableNameOf(store_), obstacle->message);
          findings.Add(*std::move(obstacle));
          break;
        }
      }
      history.push_back(std::move(next));
    }
    return history;
  }

  const paimon::Store& store_;
  const paimon::TableSchema& schema_;
  paimon::UpkeepSettings settings_;
  int64_t timeout_millis_;
  int64_t grace_millis_;
  int64_t latest_;
  int64_t earliest_;
  // How many snapshots may stay.
  int64_t keep_;
};

// A quarantine is switched on together with its table.
void OfferOnce(const paimon::Store& store, const paimon::TableSchema& schema,
               Diagnostics& findings) {
  if (schema.options.contains(paimon::kUpkeepOption) || FindField(schema.fields, "_errors")) return;
  const std::string mark = io::Join(store.root(), kOfferedMark);
  io::BestEffort([&] {
    if (store.fs().Stat(mark) || !store.fs().PutIfAbsent(mark, "")) return;
    findings.Add(
        {.code = codes::kUpkeepOff,
         .severity = Severity::kInfo,
         .message = fmt::format("{} keeps all of its history, and could expire it by itself after "
                                "7 days or 1,000 snapshots; this is said only once",
                                TableNameOf(store)),
         .hint = fmt::format("switch that on with: lakepact table maintain {} --automatic on",
                             TableNameOf(store))});
  });
}

// Whether the views may have changed.
bool TryUpkeep(const paimon::Store& store, Diagnostics& findings) {
  if (store.fs().is_dry_run()) return false;
  try {
    const std::optional<paimon::TableSchema> schema = store.LatestSchema();
    // The files of a masking, a copy or a rename are in no snapshot until it has finished.
    if (!schema || schema->options.contains(paimon::kMaskingOption) ||
        !paimon::HolderOf(*schema).empty()) {
      return false;
    }
    if (paimon::ExpiresItself(schema->options)) {
      return Caretaker(store, *schema).AfterCommit(findings);
    }
    OfferOnce(store, *schema, findings);
    return false;
  } catch (const std::exception& failure) {
    findings.Add(
        {.code = codes::kUpkeepFailed,
         .severity = Severity::kWarning,
         .message = fmt::format("the upkeep of {} failed, which changes no row: {}",
                                TableNameOf(store), failure.what()),
         .hint = fmt::format("later commits try again, and so does: lakepact table maintain {}",
                             TableNameOf(store))});
    return true;
  }
}

}  // namespace

void MaintainAfterCommit(const paimon::Store& store, std::optional<std::string>& iceberg_metadata,
                         Diagnostics& findings) {
  if (!TryUpkeep(store, findings) || !iceberg_metadata) return;
  io::BestEffort([&] {
    for (const publish::View* view : publish::AllViews()) {
      if (view->title() != publish::kIcebergView) continue;
      const std::optional<publish::ViewState> state = view->State(store);
      if (state && state->location) iceberg_metadata = state->location;
    }
  });
}

ExpireResult Maintain(const paimon::Store& store, Diagnostics& findings) {
  const paimon::TableSchema schema = store.LatestSchema().value();
  paimon::RefuseIfHeld(schema);
  paimon::RefuseIfMasking(schema);
  return Caretaker(store, schema).Run(/*sweeps=*/true, findings);
}

}  // namespace lakepact::upkeep
