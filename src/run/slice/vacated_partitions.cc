#include "run/slice/vacated_partitions.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "sinks/partitions/overwrite_record.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

// Goes back through the target's runs, to find the stored partitions that came from one source
// table.
class Owners {
 public:
  explicit Owners(const sink::TableLog& log) : log_(log), columns_(log.schema().PartitionFields()) {
    for (std::vector<Datum>& values : log.Partitions()) {
      std::string digest = sink::DigestPartition(values, columns_);
      open_.emplace(std::move(digest), std::move(values));
    }
  }

  void ClaimAll() {
    claimed_.insert_range(std::views::keys(open_));
    open_.clear();
  }

  // False if nothing tells which partitions the run wrote.
  bool ClaimWritten(const source::PastRun& run) {
    if (const auto changes = log_.ChangesOf(run.snapshot_id)) {
      for (const auto& values : changes->written) Claim(sink::DigestPartition(values, columns_));
      return true;
    }
    for (const std::string& digest : ReplacedBy(run)) Claim(digest);
    return !run.overwrite.empty();
  }

  // For a run from another source: the partitions that it replaced hold no rows of earlier runs.
  void ReleaseReplaced(const source::PastRun& run) {
    for (const std::string& digest : ReplacedBy(run)) open_.erase(digest);
  }

  bool is_done() const { return open_.empty(); }
  const std::set<std::string>& claimed() const { return claimed_; }

 private:
  void Claim(const std::string& digest) {
    if (open_.erase(digest) > 0) claimed_.insert(digest);
  }

  std::vector<std::string> ReplacedBy(const source::PastRun& run) const {
    std::vector<std::string> replaced;
    const auto record = sink::OverwriteRecord::Parse(run.overwrite);
    for (const auto& [digest, values] : open_) {
      if (record && record->Replaced(values, columns_)) replaced.push_back(digest);
    }
    return replaced;
  }

  const sink::TableLog& log_;
  std::vector<DataField> columns_;
  // The values of the partitions whose owner is not known yet, by their digests.
  std::map<std::string, std::vector<Datum>> open_;
  std::set<std::string> claimed_;
};

}  // namespace

void VacateEarlierPartitions(SliceContext& context, const source::TableSource& table) {
  if (context.intake.replaces_all || !context.run.partition.empty()) return;
  const auto read_source = [&](const source::PastRun& run) {
    return run.intake.table.location == EscapeInvalidUtf8(table.version().location);
  };
  Owners owners(*context.log);
  bool is_overwritten = false;
  for (const source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
    if (owners.is_done()) break;
    if (!read_source(run)) {
      owners.ReleaseReplaced(run);
    } else if (owners.ClaimWritten(run)) {
      is_overwritten = is_overwritten || !run.overwrite.empty();
    } else if (std::ranges::all_of(context.checkpoint.runs, read_source) &&
               context.log->HasOnlyRowsOfRuns()) {
      owners.ClaimAll();
    } else if (!is_overwritten) {
      return context.findings.Add(
          {.code = codes::kSourceChanged,
           .message = fmt::format("{} has rows from elsewhere too, and the snapshots that tell "
                                  "which partitions came from {} have expired",
                                  context.plan.target.Name(), table.version().location),
           .hint = "overwrite once with --load-mode full, which replaces only the partitions that "
                   "get rows, and empty the source's others with `lakepact table delete`"});
    } else {
      break;
    }
  }
  context.slice.traits.vacated_partitions = context.notes.partitions.vacated = owners.claimed();
  if (owners.claimed().empty()) return;
  // For the rules that look at stored rows. The overwrite completes the record.
  sink::OverwriteRecord{.partitions = owners.claimed()}.AddTo(context.slice.properties);
}

}  // namespace lakepact::app
