#include "front/tables/table_drop.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "check/transform/dialect.h"
#include "front/tables/copied_replays.h"
#include "front/tables/copy_origin.h"
#include "front/tables/quarantine_users.h"
#include "front/tables/quarantines.h"
#include "front/tables/real_condition.h"
#include "front/tables/table_holds.h"
#include "front/tables/table_purge.h"
#include "front/tables/table_transfer.h"
#include "lake/journal/attempt_log.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/table/run_edits.h"
#include "lake/paimon/table/table_journal.h"
#include "lake/paimon/upkeep/history.h"
#include "lake/paimon/upkeep/table_folder.h"
#include "lake/scan/table_scan.h"
#include "run/slice/quarantined.h"
#include "sinks/all/connectors.h"
#include "sources/tables/moved_tables.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/folders.h"

namespace lakepact::app {
namespace {

// One folder that a drop removes: the table's, or a quarantine's.
class DoomedTable {
 public:
  DoomedTable(FileSystem& fs, const table::Location& location)
      : name_(FullName(location)), store_(StoreAt(fs, location)), schema_(FindSoundSchema(store_)) {
    RefuseLinkedTable(store_, name_, "drop");
    if (schema_) {
      options_ = schema_->options;
    } else {
      io::BestEffort([&] { options_ = store_.ReadSchema(0).options; });
    }
  }

  const paimon::Store& store() const { return store_; }
  bool is_quarantine() const { return schema_ && IsQuarantine(*schema_); }

  // An unfinished copy may be given up. An unfinished rename may hold the only copy of some files.
  void RefuseIfRenaming() const {
    if (schema_ && IsRenameCommand(paimon::HolderOf(*schema_))) paimon::RefuseIfHeld(*schema_);
  }

  void Describe(DropReport& report) const {
    DropReport::Removed& removed = report.removed.emplace_back(name_, store_.root());
    io::BestEffort([&] {
      removed.rows = scan::TableScan::Open(store_).CountRows();
      if (const std::optional<int64_t> latest = store_.LatestSnapshotId()) {
        removed.snapshots = *latest - store_.EarliestSnapshotId().value_or(*latest) + 1;
      }
      removed.tags = std::ssize(upkeep::ListUserTags(store_));
    });
    io::FolderContents contents = io::ListBelow(store_.fs(), store_.root());
    publish::Withdrawn views = SurveyViews(store_, options_, name_);
    contents.files.append_range(views.files);
    removed.files = std::ssize(contents.files);
    for (const FileInfo& file : contents.files) removed.bytes += file.size;
    removed.views = std::move(views.folders);
    removed.catalog_entries = std::move(views.catalog_entries);

    for (const std::string& link : contents.links) {
      report.kept.push_back(
          {io::LinkTarget(link), fmt::format("only the link {} is removed", link)});
    }
    const std::string outside =
        paimon::FindOption(options_, "data-file.external-paths").value_or("");
    for (const std::string_view folder : Split(outside, ',')) {
      if (Trim(folder).empty()) continue;
      report.kept.push_back(
          {std::string(Trim(folder)),
           fmt::format("{} has data files there, as other tables may; delete its own", name_)});
    }
  }

  // No writer of ours can read a damaged schema, so such a table needs no hold.
  void Hold(const std::string& command) const {
    if (!schema_) return;
    const std::string holder = paimon::HolderOf(*schema_);
    paimon::Hold(store_, holder.empty() ? command : holder);
  }

  void Remove() const {
    publish::WithdrawViews(store_, options_, /*dry_run=*/false);
    upkeep::EmptyTableFolder(store_);
    // A publisher that began before the hold may have written a view again.
    publish::WithdrawViews(store_, options_, /*dry_run=*/false);
    upkeep::RemoveTableFolder(store_);
  }

 private:
  std::string name_;
  paimon::Store store_;
  std::optional<paimon::TableSchema> schema_;
  paimon::Options options_;
};

// A quarantine that stays, and the runs whose rows leave it.
struct SharedQuarantine {
  table::Location location;
  std::set<std::string> runs;
};

int64_t CountRowsOfRuns(FileSystem& fs, const SharedQuarantine& shared) {
  const Quarantine stored = ReadQuarantine(fs, sink::TableAt(shared.location));
  int64_t count = 0;
  for (const auto& [origin, rows] : stored.rows) {
    if (shared.runs.contains(origin.first)) count += static_cast<int64_t>(rows.cardinality());
  }
  for (const auto& [origin, rows] : stored.repeats) {
    if (shared.runs.contains(origin.first)) count += std::ssize(rows);
  }
  return count;
}

// No later purge would find these rows, since it reaches a shared quarantine through their table.
void EraseRowsOfRuns(FileSystem& fs, const SharedQuarantine& shared) {
  if (shared.runs.empty()) return;
  Diagnostics findings;
  const std::string condition = fmt::format(
      "_run_id IN ({})", fmt::join(std::views::transform(shared.runs, transform::QuoteText), ", "));
  PurgeTable(fs, {FullName(shared.location), shared.location.warehouse},
             sql::SplitCondition(condition), {}, findings);
  for (const Diagnostic& finding : findings.all()) {
    // An untested row has another run's id, which only looks like one of these.
    if (finding.severity != Severity::kError || finding.code == codes::kConditionNotApplied)
      continue;
    throw Error(finding);
  }

  // A new table of this name derives the same run ids, and must get its bad rows stored again.
  table::ForgetExpiredRuns(StoreAt(fs, shared.location), {std::from_range, shared.runs});
}

// What a drop does with each of a table's quarantines.
struct QuarantineFates {
  std::vector<DoomedTable> removed;
  std::vector<SharedQuarantine> shared;
  std::vector<std::string> files;
};

QuarantineFates DecideFates(FileSystem& fs, const table::Location& location,
                            const DoomedTable& table) {
  const RecordedRuns runs =
      table.is_quarantine() ? RecordedRuns() : RecordedRuns::Of(table.store());
  std::set<std::string> places = runs.quarantines;
  if (const auto own = OwnQuarantineOf(location)) places.insert(FullName(*own));
  places.erase(FullName(location));

  QuarantineFates fates;
  for (const std::string& place : places) {
    if (place.starts_with('/')) {
      if (fs.Stat(place)) fates.files.push_back(place);
      continue;
    }
    const table::Location quarantine = Locate({place, location.warehouse});
    const std::optional<paimon::TableSchema> schema = FindQuarantineSchema(fs, quarantine);
    if (!schema) continue;
    QuarantineShare share = FindShare(fs, location, runs, quarantine);
    if (share.is_sole_user) {
      fates.removed.emplace_back(fs, quarantine).RefuseIfRenaming();
    } else {
      if (!share.runs.empty()) paimon::CheckWritable(*schema);
      fates.shared.push_back({quarantine, std::move(share.runs)});
    }
  }
  return fates;
}

// Why `other` still has rows of `table` after the drop, or empty.
std::string WhyItKeepsRows(const paimon::Store& other, const paimon::Store& table,
                           const std::optional<CopyOrigin>& origin) {
  FileSystem& fs = table.fs();
  if (origin && origin->IsSharedWith(CopyOrigin::Of(other))) {
    return "it is a copy of this table, or its original, and has files of its own";
  }
  const source::Checkpoint past = source::ReadCheckpoint(*table::OpenTableJournal(other));
  const auto reads_it = [&](const source::PastRun& run) {
    return run.intake.table.location == table.root();
  };
  const bool is_reader =
      std::ranges::any_of(past.runs, reads_it) ||
      std::ranges::contains(std::views::values(source::FindMovedTables(fs, past)), table.root());
  return is_reader ? "it keeps the rows that it has loaded from here" : "";
}

// A table that cannot be read must not stop the drop of another.
void NoteOtherTables(const paimon::Store& store, const table::Location& location,
                     DropReport& report) {
  std::optional<CopyOrigin> origin;
  io::BestEffort([&] { origin = CopyOrigin::Of(store); });
  for (const table::Location& other : ListTables(store.fs(), location.warehouse)) {
    const std::string name = FullName(other);
    if (std::ranges::contains(report.removed, name, &DropReport::Removed::table)) continue;
    std::string reason;
    try {
      reason = WhyItKeepsRows(StoreAt(store.fs(), other), store, origin);
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) throw;
      reason =
          fmt::format("it cannot be read, and may have loaded rows from here: {}", error.what());
    }
    if (!reason.empty()) report.kept.push_back({name, std::move(reason)});
  }
}

// For a name whose runs were all blocked or failed. False if it has none.
bool DropAttempts(FileSystem& fs, const table::Location& location, const DropRequest& request,
                  DropReport& report) {
  const std::string root = StoreAt(fs, location).root();
  const table::AttemptLog attempts(fs, root);
  if (!attempts.HasEntries()) return false;
  DropReport::Removed removed{.table = report.table, .location = root};
  for (const FileInfo& file : fs.List(attempts.archive().folder())) {
    ++removed.files;
    removed.bytes += file.size;
  }
  report.removed.push_back(std::move(removed));
  if (request.confirmed) attempts.Remove();
  report.dropped = request.confirmed;
  return true;
}

}  // namespace

DropReport DropTable(FileSystem& fs, const DropRequest& request) {
  const table::Location location = Locate(request.table);
  DropReport report{.table = FullName(location)};
  try {
    OpenTable(fs, location);
  } catch (const Error& error) {
    if (error.code() != codes::kNotFound) throw;
    if (!FindOwnQuarantine(fs, location) && DropAttempts(fs, location, request, report)) {
      return report;
    }
    // A drop that was killed at its very end has left empty folders.
    if (request.confirmed) io::PruneFolders(fs, StoreAt(fs, location).root());
    // A run commits to its quarantine first, so that may exist without its table.
    const std::optional<table::Location> orphan = FindOwnQuarantine(fs, location);
    if (orphan) report.kept.push_back({FullName(*orphan), "drop this quarantine by its own name"});
    if (request.if_exists) return report;
    if (!orphan) throw;
    throw Error(
        codes::kNotFound, error.what(),
        fmt::format("only its quarantine is left: lakepact table drop {}", FullName(*orphan)));
  }

  const DoomedTable table(fs, location);
  table.RefuseIfRenaming();
  table.Describe(report);
  QuarantineFates fates = DecideFates(fs, location, table);
  for (const DoomedTable& quarantine : fates.removed) quarantine.Describe(report);
  for (const SharedQuarantine& shared : fates.shared) {
    report.shared_quarantines.push_back({FullName(shared.location), CountRowsOfRuns(fs, shared)});
  }
  for (const std::string& path : fates.files) {
    report.kept.push_back(
        {path,
         "this quarantine of files has bad rows of the table; delete it unless others use it"});
  }
  NoteOtherTables(table.store(), location, report);
  if (!request.confirmed) return report;

  RelocateRowsToReplayInCopies(fs, location);
  const std::string command = fmt::format("lakepact table drop {} --yes", report.table);
  table.Hold(command);
  // A run may have committed since the first look. The table goes last, since its records lead to
  // the quarantines.
  fates = DecideFates(fs, location, table);
  for (const SharedQuarantine& shared : fates.shared) EraseRowsOfRuns(fs, shared);
  for (const DoomedTable& quarantine : fates.removed) {
    quarantine.Hold(command);
    quarantine.Remove();
  }
  // An earlier attempt may have stopped when only the quarantine's empty folders were left.
  if (const auto own = OwnQuarantineOf(location)) io::PruneFolders(fs, StoreAt(fs, *own).root());
  ReleaseHoldsOf(fs, location);
  table.Remove();
  report.dropped = true;
  return report;
}

}  // namespace lakepact::app
