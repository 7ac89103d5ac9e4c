#include "sources/checkpoint/checkpoint.h"

#include <algorithm>
#include <utility>

#include "sources/checkpoint/encoding.h"

namespace lakepact::source {
namespace {

// The encodings have no version. To change one, choose a new name, under which the next run makes
// it from the records.
constexpr std::string_view kCheckpointName = "taken-2";
constexpr std::string_view kSummaryName = "summary-1";

std::optional<std::string> OwnerIn(const table::CommittedRun& committed) {
  return table::FindProperty(committed.run.properties, table::kOwnerProperty).or_else([&] {
    return table::FindProperty(committed.run.properties, table::kContractKey);
  });
}

// A rollback does not hand the target to another contract.
void AdvanceOwner(const table::Recollection& past, Summary& summary) {
  int64_t newest = 0;
  for (const auto* const runs : {&past.runs, &past.undone}) {
    for (const table::CommittedRun& committed : *runs) {
      std::optional<std::string> owner = OwnerIn(committed);
      if (!owner || committed.snapshot_id < newest) continue;
      newest = committed.snapshot_id;
      summary.owner = *std::move(owner);
    }
  }
}

// Adds the runs of `past` to `summary`, and returns those that have an intake.
std::vector<PastRun> Advance(const table::Recollection& past, Summary& summary) {
  AdvanceOwner(past, summary);
  std::vector<PastRun> runs;
  for (const table::CommittedRun& committed : past.runs) {
    if (std::optional<PastRun> run = PastRun::Of(committed)) {
      if (run->intake.replaces_all) summary.decimal_mark.clear();
      summary.has_replays |= run->intake.is_replay();
      runs.push_back(*std::move(run));
    }
    if (auto mark = table::FindProperty(committed.run.properties, table::kDecimalProperty)) {
      summary.decimal_mark = *std::move(mark);
    }
  }
  return runs;
}

}  // namespace

Checkpoint ReadCheckpoint(const table::Journal& journal, Refresh refresh) {
  const table::Recollection past = journal.Recall(kCheckpointName);
  Checkpoint checkpoint =
      past.checkpoint.empty() ? Checkpoint() : DecodeCheckpoint(past.checkpoint);
  checkpoint.commit = past.commit;
  checkpoint.recorded += past.recorded;
  for (PastRun& run : Advance(past, checkpoint.summary)) checkpoint.runs.push_back(std::move(run));
  for (const table::CommittedRun& committed : past.undone) {
    if (auto run = PastRun::Of(committed)) checkpoint.undone.push_back(*std::move(run));
  }
  if (refresh == Refresh::kYes && past.keep) {
    past.keep(kCheckpointName, EncodeCheckpoint(checkpoint));
    past.keep(kSummaryName, EncodeSummary(checkpoint.summary));
  }
  return checkpoint;
}

Summary ReadSummary(const table::Journal& journal, Refresh refresh) {
  const table::Recollection past = journal.Recall(kSummaryName);
  Summary summary = past.checkpoint.empty() ? Summary() : DecodeSummary(past.checkpoint);
  Advance(past, summary);
  if (refresh == Refresh::kYes && past.keep) past.keep(kSummaryName, EncodeSummary(summary));
  return summary;
}

bool IsSpentId(const table::Journal& journal, const std::string& id, int64_t seen) {
  const std::optional<table::CommittedRun> earlier = journal.Find(id);
  if (!earlier) return false;
  // Another engine's rollback leaves records whose commits seem to lie ahead.
  return earlier->snapshot_id <= seen ||
         std::ranges::none_of(journal.After(seen).runs,
                              [&](const table::CommittedRun& later) { return later.run.id == id; });
}

}  // namespace lakepact::source
