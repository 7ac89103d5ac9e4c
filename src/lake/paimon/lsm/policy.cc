#include "lake/paimon/lsm/policy.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/lsm/run_writer.h"
#include "lake/paimon/write_settings.h"

namespace lakepact::lsm {
namespace {

using paimon::IntOption;

constexpr std::string_view kWriteOnly = "write-only";
constexpr std::string_view kTrigger = "num-sorted-run.compaction-trigger";
constexpr std::string_view kLevels = "num-levels";
constexpr std::string_view kAmplification = "compaction.max-size-amplification-percent";
constexpr std::string_view kSizeRatio = "compaction.size-ratio";
constexpr std::string_view kSupersededPercent = "lakepact.compaction.masked-percent";
constexpr std::string_view kMinFileNum = "compaction.min.file-num";
constexpr std::string_view kInterval = "compaction.optimization-interval";
constexpr std::string_view kDeltaCommits = "full-compaction.delta-commits";

int Trigger(const paimon::Options& options) { return IntOption(options, kTrigger, 5, 1, 1 << 30); }

// Whether `part` is more than `percent` percent of `whole`.
bool Exceeds(int64_t part, double percent, int64_t whole) {
  return static_cast<double>(part) * 100 > percent * static_cast<double>(whole);
}

// Starts with the newest `count` runs, and adds each next run as long as it is not much larger than
// the sum of those taken. Returns how many runs that makes.
size_t ExtendBySize(const std::vector<SortedRun>& runs, size_t count, const Policy& policy) {
  int64_t bytes = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (i >= count && Exceeds(runs[i].bytes, 100.0 + policy.size_ratio, bytes)) return i;
    bytes += runs[i].bytes;
  }
  return runs.size();
}

// The merged run goes one level below the newest run that is not merged. It may not go to level 0,
// so more runs are taken where that would happen.
Pick PickNewest(const std::vector<SortedRun>& runs, size_t count, const Policy& policy) {
  if (count < runs.size() && runs[count].level > 1) {
    return {.runs = count, .level = runs[count].level - 1};
  }
  while (count < runs.size() && runs[count - 1].level == 0) ++count;
  if (count == runs.size()) return PickAll(runs, policy);
  return {.runs = count, .level = runs[count - 1].level};
}

}  // namespace

int TopLevel(const paimon::Options& options) {
  return IntOption(options, kLevels, Trigger(options) + 1, 2) - 1;
}

Policy::Policy(const paimon::Options& options, bool has_key)
    : write_only(paimon::BoolOption(options, kWriteOnly, false)),
      trigger(Trigger(options)),
      top_level(TopLevel(options)),
      max_size_amplification_percent(IntOption(options, kAmplification, 200)),
      size_ratio(IntOption(options, kSizeRatio, 1)),
      superseded_percent(IntOption(options, kSupersededPercent, 25, 1, 100)),
      min_file_num(std::max(2, IntOption(options, kMinFileNum, 5, 1))),
      small_file_size(paimon::WriteSettings(options, has_key).target_file_size / 10 * 7),
      delete_retention_millis(DeleteRetention(options)) {
  if (paimon::FindOption(options, kInterval)) {
    optimization_interval = paimon::DurationOption(options, kInterval, 0);
  }
  if (paimon::FindOption(options, kDeltaCommits)) {
    delta_commits = IntOption(options, kDeltaCommits, 1, 1);
  }
}

bool IsCompactionOption(std::string_view key) {
  return std::ranges::contains(
      std::array{kWriteOnly, kTrigger, kLevels, kAmplification, kSizeRatio, kSupersededPercent,
                 kMinFileNum, kInterval, kDeltaCommits, kDeleteRetention},
      key);
}

void CheckCompactionOptions(const paimon::Options& options) {
  const Policy checked(options, /*has_key=*/true);
}

std::vector<SortedRun> ToSortedRuns(Entries files) {
  std::ranges::stable_sort(files, {}, [](const paimon::ManifestEntry* entry) {
    return std::tuple(entry->file.level, -entry->file.max_sequence_number);
  });
  std::vector<SortedRun> runs;
  for (const paimon::ManifestEntry* entry : files) {
    const int level = entry->file.level;
    if (level == 0 || runs.empty() || runs.back().level != level) runs.push_back({.level = level});
    runs.back().files.push_back(entry);
    runs.back().bytes += entry->file.file_size;
    runs.back().rows += entry->file.row_count;
  }
  return runs;
}

Pick PickAll(const std::vector<SortedRun>& runs, const Policy& policy) {
  return {.runs = runs.size(), .level = std::max(policy.top_level, runs.back().level)};
}

std::optional<Pick> PickUniversal(const std::vector<SortedRun>& runs, const Policy& policy) {
  const auto trigger = static_cast<size_t>(policy.trigger);
  if (runs.size() < trigger) return std::nullopt;
  // Kept deletes count with the oldest run, since a merge would only write them again.
  int64_t newer_bytes = 0;
  int64_t kept_bytes = 0;
  for (size_t i = 0; i + 1 < runs.size(); ++i) {
    newer_bytes += runs[i].bytes;
    for (const paimon::ManifestEntry* entry : runs[i].files) {
      if (HoldsKeptDeletes(entry->file)) kept_bytes += entry->file.file_size;
    }
  }
  if (Exceeds(newer_bytes - kept_bytes, policy.max_size_amplification_percent,
              runs.back().bytes + kept_bytes)) {
    return PickAll(runs, policy);
  }
  size_t count = ExtendBySize(runs, 1, policy);
  if (count == 1) count = ExtendBySize(runs, runs.size() - trigger + 1, policy);
  if (count == 1) return std::nullopt;
  return PickNewest(runs, count, policy);
}

bool IsIntervalOver(const std::vector<SortedRun>& runs, const Policy& policy, int64_t now_millis) {
  if (!policy.optimization_interval) return false;
  if (runs.back().level < policy.top_level) return true;
  if (runs.size() == 1) return false;
  int64_t written = 0;
  for (const auto* entry : runs.back().files) {
    written = std::max(written, entry->file.creation_time.value_or(0));
  }
  // Java stores its local time, which may lie ahead of ours.
  return written > now_millis || now_millis - written >= *policy.optimization_interval;
}

int64_t SupersededRowsBound(const std::vector<SortedRun>& runs) {
  // A run has each key once, so the bucket has at least as many keys as its largest run has rows.
  int64_t bound = -std::ranges::max(runs, {}, &SortedRun::rows).rows;
  for (const SortedRun& run : runs) {
    bound += run.rows;
    for (const auto* entry : run.files) {
      bound += entry->file.delete_row_count.value_or(entry->file.row_count);
    }
  }
  return bound;
}

Entries PickSmallFiles(Entries files, const Policy& policy, bool full) {
  const auto drop_from = [&](int64_t size) {
    std::erase_if(files, [&](const auto* entry) { return entry->file.file_size >= size; });
  };
  drop_from(policy.small_file_size);
  if (full) return files.size() > 1 ? files : Entries();
  std::vector<int64_t> sizes;
  for (const auto* entry : files) sizes.push_back(entry->file.file_size);
  std::ranges::sort(sizes);
  int64_t largest = -1;
  int64_t smaller_bytes = 0;
  for (int count = 1; const int64_t size : sizes) {
    // Files are seldom of exactly the same size, so a file may be up to 25% larger than the sum of
    // the smaller ones.
    if (count++ >= policy.min_file_num && !Exceeds(size, 125, smaller_bytes)) largest = size;
    smaller_bytes += size;
  }
  drop_from(largest + 1);
  return files;
}

}  // namespace lakepact::lsm
