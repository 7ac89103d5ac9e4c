#include "sources/checkpoint/checkpoint.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "sources/checkpoint/encoding.h"

namespace lakepact::source {
namespace {

// The encodings have no version. To change one, choose a new name, under which the next run makes
// it from the records.
constexpr std::string_view kCheckpointName = "taken-3";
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

Checkpoint CheckpointOf(const table::Recollection& past, Refresh refresh) {
  Checkpoint checkpoint =
      past.checkpoint.empty() ? Checkpoint() : DecodeCheckpoint(past.checkpoint);
  checkpoint.commit = past.commit;
  checkpoint.recorded += past.recorded;
  checkpoint.recalled = {.files = past.files, .refresh = refresh};
  for (PastRun& run : Advance(past, checkpoint.summary)) checkpoint.runs.push_back(std::move(run));
  for (const table::CommittedRun& committed : past.undone) {
    if (auto run = PastRun::Of(committed)) checkpoint.undone.push_back(*std::move(run));
  }
  return checkpoint;
}

// A racing run has merged or discarded the pack, or it is damaged.
bool IsLostPack(const Error& error) {
  return error.code() == codes::kNotFound || error.code() == codes::kCorrupt;
}

// Stores the checkpoint if that is due, which may move runs out of `checkpoint.runs`. False if one
// of its packs is lost.
bool StoreIfDue(const table::Recollection& past, Checkpoint& checkpoint) {
  if (checkpoint.recalled.refresh == Refresh::kNo || !past.keep) return true;
  bool has_packed = false;
  try {
    has_packed = PackOlderRuns(*past.files, kCheckpointName, checkpoint.runs, checkpoint.older);
  } catch (const Error& error) {
    // After any other failure the runs stay in the checkpoint's own file.
    if (IsLostPack(error) && !past.checkpoint.empty()) return false;
  }
  past.keep(kCheckpointName, EncodeCheckpoint(checkpoint));
  past.keep(kSummaryName, EncodeSummary(checkpoint.summary));
  if (has_packed || past.checkpoint.empty()) {
    past.files->RemoveOthers(kCheckpointName, checkpoint.older.packs);
  }
  return true;
}

// No checkpoint has an empty name.
table::Recollection RecallEveryRecord(const table::Journal& journal) { return journal.Recall(""); }

// If a rollback has come between, the records say otherwise than the packs did. But then no run
// that depends on this checkpoint can commit.
std::vector<PastRun> OlderRunsFromRecords(const table::Journal& journal, Checkpoint& checkpoint) {
  const auto is_older = [&](const PastRun& run) {
    return run.snapshot_id <= checkpoint.older.last_commit;
  };
  const table::Recollection past = RecallEveryRecord(journal);
  Checkpoint anew = CheckpointOf(past, checkpoint.recalled.refresh);
  std::vector<PastRun> runs(std::from_range, std::views::filter(anew.runs, is_older));
  StoreIfDue(past, anew);
  std::erase_if(checkpoint.runs, is_older);
  checkpoint.recalled.is_all = true;
  return runs;
}

using ChooseBlocks = std::function<std::vector<size_t>(const table::Pack&)>;

std::vector<PastRun> OlderRunsFromPacks(const ChooseBlocks& choose, Checkpoint& checkpoint) {
  std::vector<std::string> blocks;
  for (size_t i = 0; i < checkpoint.older.packs.size(); ++i) {
    const table::Pack pack = checkpoint.recalled.files->Open(checkpoint.older.packs[i]);
    std::vector<size_t> numbers = choose(pack);
    std::erase_if(numbers, [&](size_t number) {
      return !checkpoint.recalled.blocks.emplace(i, number).second;
    });
    blocks.append_range(std::views::as_rvalue(pack.Read(numbers)));
  }
  return DecodeRuns(blocks);
}

void RecallBlocks(const table::Journal& journal, const ChooseBlocks& choose,
                  Checkpoint& checkpoint) {
  if (checkpoint.has_all_runs()) return;
  std::vector<PastRun> runs;
  try {
    runs = OlderRunsFromPacks(choose, checkpoint);
  } catch (const Error& error) {
    if (!IsLostPack(error)) throw;
    runs = OlderRunsFromRecords(journal, checkpoint);
  }
  std::erase_if(runs,
                [&](const PastRun& run) { return run.snapshot_id < checkpoint.recalled.since; });
  runs.append_range(std::views::as_rvalue(checkpoint.runs));
  if (!std::ranges::is_sorted(runs, {}, &PastRun::snapshot_id)) {
    std::ranges::stable_sort(runs, {}, &PastRun::snapshot_id);
  }
  checkpoint.runs = std::move(runs);
}

}  // namespace

Checkpoint ReadCheckpoint(const table::Journal& journal, Refresh refresh) {
  Checkpoint checkpoint = ReadRecentCheckpoint(journal, refresh);
  RecallAll(journal, checkpoint);
  return checkpoint;
}

Checkpoint ReadRecentCheckpoint(const table::Journal& journal, Refresh refresh) {
  table::Recollection past = journal.Recall(kCheckpointName);
  Checkpoint checkpoint = CheckpointOf(past, refresh);
  if (StoreIfDue(past, checkpoint)) return checkpoint;
  past = RecallEveryRecord(journal);
  checkpoint = CheckpointOf(past, refresh);
  StoreIfDue(past, checkpoint);
  return checkpoint;
}

void Recall(const table::Journal& journal, std::span<const uint64_t> keys, Checkpoint& checkpoint) {
  if (keys.empty()) return;
  RecallBlocks(journal, [&](const table::Pack& pack) { return pack.Find(keys); }, checkpoint);
}

void RecallAll(const table::Journal& journal, Checkpoint& checkpoint) {
  const auto all = [](const table::Pack& pack) {
    return std::vector(std::from_range, std::views::iota(size_t{0}, pack.block_count()));
  };
  RecallBlocks(journal, all, checkpoint);
  checkpoint.recalled.is_all = true;
}

void ForgetReplacedRuns(Checkpoint& checkpoint) {
  int64_t& since = checkpoint.recalled.since = checkpoint.older.last_overwrite;
  for (const PastRun& run : checkpoint.runs) {
    if (run.intake.replaces_all) since = std::max(since, run.snapshot_id);
  }
  std::erase_if(checkpoint.runs, [&](const PastRun& run) { return run.snapshot_id < since; });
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
