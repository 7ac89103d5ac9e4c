#include "front/tables/table_repair.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <utility>

#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/run_repair.h"
#include "lake/paimon/upkeep/deep_verify.h"
#include "lake/paimon/upkeep/hash_repair.h"
#include "lake/views/publish.h"
#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

std::string DescribeMending(const table::RecordFault& fault) {
  if (fault.archive) {
    return fmt::format("rebuilt {} from what could be read{}", fault.damaged_path,
                       fault.is_harmless ? "" : ", and forgot what the other runs loaded");
  }
  const std::string done =
      fault.rebuilt
          ? fmt::format("rebuilt the record of the run \"{}\" from snapshot {}",
                        fault.rebuilt->committed.run.id, fault.rebuilt->committed.snapshot_id)
          : "removed " + fault.damaged_path;
  return fault.is_harmless ? done : done + ", and forgot what that run loaded";
}

class Repairer {
 public:
  Repairer(const paimon::Store& store, Diagnostics& findings)
      : store_(store), findings_(findings) {}

  std::vector<std::string> TakeRepairs() { return std::move(repairs_); }

  void MendHints() {
    const std::optional<int64_t> latest = store_.LatestSnapshotId();
    const std::optional<int64_t> earliest = store_.EarliestSnapshotId();
    if (!latest || !earliest) return;
    if (store_.LatestHint() != latest) {
      store_.WriteLatestHint(*latest);
      repairs_.emplace_back("wrote the hint snapshot/LATEST");
    }
    const auto hint = store_.fs().ReadIfExists(io::Join(store_.root(), "snapshot/EARLIEST"));
    if (ParseInt64(Trim(hint.value_or(""))) != earliest) {
      store_.WriteEarliestHint(*earliest);
      repairs_.emplace_back("wrote the hint snapshot/EARLIEST");
    }
  }

  void MendRecords(bool forget_inputs) {
    for (const table::RecordFault& fault : table::FindRecordFaults(store_)) {
      if (!fault.is_harmless && !forget_inputs) {
        Refuse(fault);
        continue;
      }
      table::MendRecord(store_, fault);
      repairs_.push_back(DescribeMending(fault));
    }
  }

  void MendHashIndex(CommitReport& report) {
    const upkeep::RebuiltIndex rebuilt = upkeep::RebuildHashIndex(store_);
    report.committed = rebuilt.snapshot_id.has_value();
    report.snapshot_id = rebuilt.snapshot_id;
    for (const Diagnostic& fault : rebuilt.faults) {
      repairs_.push_back("rebuilt a bucket's index from its keys, since " + fault.message);
    }
  }

  void MendView() {
    Diagnostics unused;
    if (publish::Verify(store_, unused).view_is_sound) return;
    // A view that is only behind keeps its history.
    Attempt([&] { publish::PublishUnregistered(store_.fs(), store_.root()); });
    if (!publish::Verify(store_, unused).view_is_sound) publish::RebuildView(store_);
    repairs_.emplace_back("rebuilt the Iceberg view");
  }

  // Damage that stops one repair must not stop the others, and `Conclude` reports it.
  static void Attempt(const std::function<void()>& repair) {
    try {
      repair();
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt && error.code() != codes::kNotFound) throw;
    }
  }

  void Conclude() {
    Diagnostics left;
    upkeep::VerifyDeeply(store_, left);
    for (Diagnostic fault : left.all()) {
      if (std::ranges::contains(refused_, fault.message)) continue;
      fault.message = "cannot mend this: " + fault.message;
      fault.hint =
          "restore the file from a backup; or, for a data file, overwrite its partition from the "
          "source and expire the snapshots before that. An scd2 table cannot be overwritten: load "
          "all of its source into a new one, with --table";
      findings_.Add(std::move(fault));
    }
  }

 private:
  void Refuse(const table::RecordFault& fault) {
    refused_.push_back(fault.problem.message);
    if (fault.problem.code == codes::kCommitOverwritten) return findings_.Add(fault.problem);
    findings_.Add(
        {.code = fault.damaged_path.empty() ? codes::kMissingFile : codes::kDamagedFile,
         .message = fmt::format("cannot mend this: {}; and nothing else tells what {} loaded",
                                fault.problem.message, NameRun(fault)),
         .hint = "restore the record from a backup; or move that run's files out of the source, "
                 "which would else be loaded again, and repeat with --forget-inputs"});
  }

  std::string NameRun(const table::RecordFault& fault) const {
    if (!fault.rebuilt) return fault.archive ? "the runs in it" : "that run";
    const table::CommittedRun& run = fault.rebuilt->committed;
    const std::optional<paimon::Snapshot> snapshot = store_.FindSnapshot(run.snapshot_id);
    return fmt::format(
        "the run \"{}\"{}", run.run.id,
        snapshot ? fmt::format(" of {}Z", FormatTimestamp(snapshot->time_millis * 1000)) : "");
  }

  const paimon::Store& store_;
  Diagnostics& findings_;
  std::vector<std::string> repairs_;
  std::vector<std::string> refused_;
};

}  // namespace

RepairReport RepairTable(FileSystem& fs, const TableRef& ref, bool forget_inputs,
                         Diagnostics& findings) {
  const paimon::Store store(fs, io::Absolute(OpenTable(fs, ref).root()));
  Repairer repairer(store, findings);
  repairer.MendHints();
  Repairer::Attempt([&] { repairer.MendRecords(forget_inputs); });
  Repairer::Attempt([&] { repairer.MendView(); });
  RepairReport report;
  report.commit = CommitAndPublish(
      store, FullName(Locate(ref)),
      [&](CommitReport& commit) { Repairer::Attempt([&] { repairer.MendHashIndex(commit); }); },
      findings);
  repairer.Conclude();
  report.repairs = repairer.TakeRepairs();
  return report;
}

}  // namespace lakepact::app
