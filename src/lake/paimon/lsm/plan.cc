#include "lake/paimon/lsm/plan.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "lake/paimon/lsm/delete_vectors.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/lsm/key_range.h"
#include "support/base/cluster_scope.h"
#include "support/base/ids.h"

namespace lakepact::lsm {
namespace {

// Fewer superseded rows than this slow no reader down, whatever share of the bucket they make up.
constexpr int64_t kMinSupersededRows = 10'000;

// One bucket of a key table, and what is to become of it.
struct Choice {
  std::vector<SortedRun> runs;
  std::optional<Pick> pick;
  // If set, all the runs are taken once this many of their rows turn out to be superseded.
  std::optional<int64_t> superseded_limit;
};

bool IsKept(const paimon::ManifestEntry* entry) { return HoldsKeptDeletes(entry->file); }

// Whether the bucket is as a merge of all its runs leaves it: the top level, and files of kept
// deletes beside it.
bool IsSettled(const Policy& policy, const Entries& files) {
  return std::ranges::any_of(files, IsKept) && std::ranges::all_of(files, [&](const auto* entry) {
           return IsKept(entry) ||
                  (entry->file.level >= policy.top_level && !MayHaveRetractions(entry->file));
         });
}

void PlanOldDeletes(const Policy& policy, const Entries& files, Plan& plan) {
  const int64_t horizon = NowMillis() - policy.delete_retention_millis;
  for (const paimon::ManifestEntry* entry : files) {
    if (!IsKept(entry) || entry->file.creation_time > horizon) continue;
    plan.rewrites.push_back(
        {.inputs = {entry}, .level = entry->file.level + 1, .drop_retractions = true});
  }
}

// Once the upper levels are all in use, each commit would make a merge due. For tiny files that
// costs more than reading them does, so they gather first.
bool HasFewTinyFiles(const std::vector<SortedRun>& runs, const Policy& policy) {
  constexpr int64_t kTinyBytes = 256 << 10;
  int files = 0;
  int64_t bytes = 0;
  for (const SortedRun& run : runs) {
    if (run.level > 0) break;
    ++files;
    bytes += run.bytes;
  }
  return files > 0 && files < policy.trigger - 1 && bytes < kTinyBytes;
}

Choice Choose(const Policy& policy, const BucketToPlan& bucket) {
  Choice choice{.runs = ToSortedRuns(bucket.files)};
  const Pick all = PickAll(choice.runs, policy);
  if (bucket.effort == Effort::kFull || IsIntervalOver(choice.runs, policy, NowMillis())) {
    choice.pick = all;
  } else if (bucket.effort == Effort::kDue) {
    choice.pick = PickUniversal(choice.runs, policy);
    if (choice.pick != all && HasFewTinyFiles(choice.runs, policy)) choice.pick.reset();
    // Kept deletes are not counted, since a compaction would not remove them.
    Entries others = bucket.files;
    std::erase_if(others, IsKept);
    const std::vector<SortedRun> runs = ToSortedRuns(std::move(others));
    int64_t rows = 0;
    for (const SortedRun& run : runs) rows += run.rows;
    const int64_t limit = std::max(kMinSupersededRows, rows * policy.superseded_percent / 100);
    if (choice.pick != all && SupersededRowsBound(runs) >= limit) choice.superseded_limit = limit;
  }
  return choice;
}

void CountSupersededRows(const paimon::DataFiles& data, const Policy& policy,
                         std::span<Choice* const> choices) {
  std::vector<paimon::ManifestEntry> live;
  for (const Choice* choice : choices) {
    for (const SortedRun& run : choice->runs) {
      for (const auto* entry : run.files) live.push_back(*entry);
    }
  }
  DeleteVectors vectors = FindDeleteVectors(data.store(), data.schema(), live);
  for (Choice* choice : choices) {
    uint64_t superseded = 0;
    for (const SortedRun& run : choice->runs) {
      for (const auto* entry : run.files) {
        if (!IsKept(entry)) superseded += vectors[entry->file.file_name].cardinality();
      }
    }
    if (std::cmp_greater_equal(superseded, *choice->superseded_limit)) {
      choice->pick = PickAll(choice->runs, policy);
    }
  }
}

// Rewrites each stretch of overlapping or small files. A large file that overlaps nothing, or a
// small one that has no such neighbour, only changes level.
void PlanPick(const Layout& layout, const Policy& policy, const std::vector<SortedRun>& runs,
              Pick pick, Plan& plan) {
  std::deque<KeyedFile> files;
  KeyedFiles picked;
  for (const SortedRun& run : std::span(runs).first(pick.runs)) {
    for (const auto* entry : run.files) picked.push_back(&files.emplace_back(*entry, layout));
  }
  // An older run may hold the rows that a retraction hides.
  const bool drop_retractions = pick.runs == runs.size();
  Entries stretch;
  const auto end_stretch = [&] {
    Entries inputs = std::exchange(stretch, {});
    if (inputs.empty()) return;
    if (inputs.size() > 1 || (drop_retractions && MayHaveRetractions(inputs[0]->file))) {
      plan.rewrites.push_back({std::move(inputs), pick.level, drop_retractions});
    } else if (inputs[0]->file.level != pick.level) {
      plan.moves.push_back({inputs[0], pick.level});
    }
  };
  for (const KeyedFiles& section : SplitIntoSections(std::move(picked))) {
    const bool alone =
        section.size() == 1 && section[0]->meta().file_size >= policy.small_file_size;
    if (alone) end_stretch();
    stretch.append_range(EntriesOf(section));
    if (alone) end_stretch();
  }
  end_stretch();
}

}  // namespace

Plan PlanBuckets(const paimon::DataFiles& data, const Policy& policy,
                 std::span<const BucketToPlan> buckets) {
  Plan plan;
  if (data.schema().primary_keys.empty()) {
    for (const auto& [files, effort] : buckets) {
      if (effort == Effort::kInterval) continue;
      Entries small = PickSmallFiles(files, policy, effort == Effort::kFull);
      if (!small.empty()) plan.rewrites.push_back({.inputs = std::move(small)});
    }
    return plan;
  }
  std::deque<Choice> choices;
  std::vector<Choice*> undecided;
  for (const BucketToPlan& bucket : buckets) {
    if (IsSettled(policy, bucket.files)) {
      PlanOldDeletes(policy, bucket.files, plan);
      continue;
    }
    Choice& choice = choices.emplace_back(Choose(policy, bucket));
    if (choice.superseded_limit) undecided.push_back(&choice);
  }
  // Counting one bucket at a time takes the least memory. A cluster gets all of them at once, to
  // share them among its executors.
  const size_t step = ClusterScope::cluster() != nullptr ? undecided.size() : 1;
  for (size_t i = 0; i < undecided.size(); i += step) {
    CountSupersededRows(data, policy, std::span(undecided).subspan(i, step));
  }
  for (const Choice& choice : choices) {
    if (choice.pick) PlanPick(Layout(data.schema()), policy, choice.runs, *choice.pick, plan);
  }
  return plan;
}

}  // namespace lakepact::lsm
