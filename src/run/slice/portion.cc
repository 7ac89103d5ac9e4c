// A run commits to its quarantine first, and its id follows from its input. If it stops before the
// table's commit, only a run on the same input finds its bad rows stored; any other would store
// them again. By then a follower's source has usually grown, so each run records its portion, and
// the run after an interrupted one takes exactly that.

#include "run/slice/portion.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "formats/input/fingerprint.h"
#include "run/pass/load_checks.h"
#include "run/plan/asset_sources.h"
#include "run/plan/following.h"
#include "run/plan/inputs.h"
#include "run/slice/arrivals.h"
#include "sources/files/standard_input.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

using pipeline::kPortionProperty;
using source::Candidate;

constexpr size_t kMostFilesInPortion = 1000;
// Upkeep, and the runs of tables that share the quarantine, may have committed to it since.
constexpr int64_t kCommitsSinceInterruption = 64;

Feed& FeedOf(const SliceContext& context) {
  return context.run.following->feeds[context.asset.name];
}

std::string PortionMark(std::string_view name) { return source::DigestText(name).substr(0, 10); }

// It is the same only for runs into one table between which no other has committed.
std::string PortionLead(const SliceContext& context) {
  return fmt::format("{} {} ", PortionMark(context.plan.target.Name()),
                     context.checkpoint.recorded);
}

// Empty if there is none.
std::string FindInterruptedPortion(const SliceContext& context) {
  const sink::Destination& quarantine = context.plan.quarantine;
  if (!std::exchange(FeedOf(context).may_be_interrupted, false) || !quarantine.is_table() ||
      !context.run.run_id.empty()) {
    return "";
  }
  const int64_t newest = quarantine.connector->open_log(context.fs, quarantine)->Newest().commit;
  if (newest == 0) return "";
  const table::LaterCommits recent =
      quarantine.connector->open_journal(context.fs, quarantine)
          ->After(std::max<int64_t>(newest - kCommitsSinceInterruption, 0));
  const std::string lead = PortionLead(context);
  for (const table::CommittedRun& each : std::views::reverse(recent.runs)) {
    const auto portion = table::FindProperty(each.run.properties, kPortionProperty);
    if (portion && portion->starts_with(lead)) return portion->substr(lead.size());
  }
  return "";
}

void RequireFollowable(const SliceContext& context) {
  const auto refuse = [](std::string message, std::string hint) {
    throw Error(codes::kInvalidArgument, std::move(message), std::move(hint));
  };
  if (context.source_connector.glance == nullptr ||
      std::ranges::any_of(context.plan.choice.locations, source::IsStandardInput)) {
    refuse("--follow cannot watch a stream", "give it a folder, a glob or a table as its source");
  }
  if (context.strategy == contract::Strategy::kOverwrite) {
    refuse("--follow cannot overwrite, since each commit would rebuild its partitions",
           "pass --strategy append or merge, or schedule a run with --load-mode incremental");
  }
  if (context.asset.execution.quarantine.overwrite) {
    refuse(
        "--follow cannot overwrite the quarantine, since each commit would erase the bad rows "
        "of the one before",
        "let the contract append to its quarantine");
  }
}

// The run is one of several, and may need rows that the runs before it have loaded.
bool FollowsOtherAssets(const SliceContext& context) {
  bool refers = false;
  ForEachTarget(context.asset, [&](const auto& /*target*/) { refers = true; });
  return refers && !context.run.check.loaded.empty();
}

std::vector<const Candidate*> DueInOrder(const SliceContext& context,
                                         const std::vector<Candidate>& candidates) {
  std::vector<const Candidate*> due;
  for (const Candidate& each : candidates) {
    if (each.is_due()) due.push_back(&each);
  }
  if (FileOrder(context) == "times") {
    std::ranges::stable_sort(due, {}, [](const Candidate* each) { return each->file.modified_ms; });
  }
  return due;
}

// Empty unless all the files of an interrupted run are due.
std::set<std::string> InterruptedFiles(const SliceContext& context,
                                       const std::vector<const Candidate*>& due) {
  const std::string portion = FindInterruptedPortion(context);
  const std::vector<std::string_view> marks = Split(portion, ' ');
  std::set<std::string> files;
  if (portion.empty()) return files;
  for (const Candidate* const each : due) {
    if (std::ranges::contains(marks, PortionMark(each->location))) files.insert(each->location);
  }
  if (files.size() != marks.size()) files.clear();
  return files;
}

std::set<std::string> FirstFiles(const SliceContext& context,
                                 const std::vector<const Candidate*>& due) {
  Feed& feed = FeedOf(context);
  // The glance was taken before the other assets' files were listed. A file that came after it may
  // refer to rows that those runs did not see.
  const bool takes_only_seen = FollowsOtherAssets(context);
  std::set<std::string> files;
  int64_t bytes = 0;
  for (const Candidate* const each : due) {
    if (takes_only_seen && !feed.seen.sizes.contains(each->file.path)) break;
    feed.has_more = bytes >= context.run.following->commit_size ||  //
                    files.size() == kMostFilesInPortion;
    if (feed.has_more) break;
    files.insert(each->location);
    bytes += each->file.size;
  }
  return files;
}

// A new table would take the whole source again, with the rows that were purged from the old one.
void RequireSameTable(const SliceContext& context, Feed& feed) {
  const bool exists = context.plan.stored->memory().exists;
  if (feed.had_table && !exists) {
    throw Error(codes::kConflict,
                fmt::format("{} has been dropped or renamed", context.plan.target.Name()),
                "give a table that name, or restart the follower with the new name in --table");
  }
  feed.had_table = exists;
}

}  // namespace

bool AttendFeed(SliceContext& context) {
  if (context.run.following == nullptr) return true;
  RequireFollowable(context);
  Feed& feed = FeedOf(context);
  RequireSameTable(context, feed);
  const bool is_first = !feed.look;
  auto look = [&fs = context.fs, request = RequestOf(context.plan)](const source::Glance& last) {
    return source::ChooseConnector(fs, request).glance(fs, request, last);
  };
  if (is_first) feed.seen = look({});
  if (is_first && feed.seen.sizes.empty()) {
    context.findings.Add(
        {.code = codes::kFollowing,
         .severity = Severity::kInfo,
         .message = fmt::format("the source of {} is empty so far", context.plan.target.Name())});
  }
  feed.look = std::move(look);
  feed.offered = feed.seen;
  const auto has_backlog = [&](const std::string& asset) {
    return context.run.following->feeds[asset].has_more;
  };
  feed.has_more = FollowsOtherAssets(context) &&
                  (is_first || std::ranges::any_of(context.run.check.loaded, has_backlog));
  return !feed.has_more;
}

void KeepPortion(SliceContext& context, std::vector<Candidate>& candidates) {
  if (context.run.following == nullptr) return;
  const std::vector<const Candidate*> due = DueInOrder(context, candidates);
  if (due.empty()) return;
  std::set<std::string> kept = InterruptedFiles(context, due);
  if (kept.empty()) {
    kept = FirstFiles(context, due);
  } else {
    FeedOf(context).has_more = kept.size() < due.size();
  }
  std::erase_if(candidates, [&](const Candidate& each) { return !kept.contains(each.location); });
}

std::unique_ptr<source::TableSource> PortionOf(SliceContext& context,
                                               std::unique_ptr<source::TableSource> table) {
  if (context.run.following == nullptr) return table;
  const std::optional<int64_t> snapshot_id = ParseInt64(FindInterruptedPortion(context));
  if (!snapshot_id || *snapshot_id == table->version().snapshot_id) return table;
  std::unique_ptr<source::TableSource> earlier = table->AsOf(*snapshot_id);
  FeedOf(context).has_more = earlier != nullptr;
  return earlier ? std::move(earlier) : std::move(table);
}

// The record is `PortionLead`, and then a table's snapshot id or the `PortionMark` of each file.
void RecordPortion(SliceContext& context) {
  if (context.run.following == nullptr) return;
  std::string portion = PortionLead(context);
  if (context.intake.reads_table()) {
    portion += std::to_string(context.intake.table.snapshot_id);
  } else {
    for (const source::TakenFile& file : context.intake.files) {
      portion += PortionMark(file.location) + ' ';
    }
    portion.pop_back();
  }
  context.slice.properties[kPortionProperty] = std::move(portion);
}

}  // namespace lakepact::app
