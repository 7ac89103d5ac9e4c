#include "run/slice/context.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <set>
#include <utility>

#include "formats/input/fingerprint.h"
#include "run/plan/inputs.h"
#include "run/plan/text_options.h"
#include "run/slice/other_sheets.h"
#include "run/slice/recall.h"
#include "sources/checkpoint/intake_guard.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using SourcePtr = std::unique_ptr<source::Source>;

source::Intake::Mode ModeOf(const SliceContext& context) {
  const Plan& plan = context.plan;
  using enum source::Intake::Mode;
  if (plan.mode == LoadMode::kReplay) return kReplay;
  return plan.mode == LoadMode::kIncremental || context.SkipsTaken() ? kIncremental : kFull;
}

bool NeedsAllRuns(const SliceContext& context) {
  if (context.checkpoint.has_all_runs()) return false;
  if (context.intake.is_replay() || context.strategy == contract::Strategy::kOverwrite) return true;
  // A repeat goes back to the checkpoint that its first run saw.
  return !context.run.run_id.empty() && context.journal->Find(context.run.run_id);
}

// If this run's id has been committed, drops that run and all later ones from the checkpoint. The
// run then chooses the same input as before, and the sink recognises it as a repeat.
void GoBackBeforeOwnRun(SliceContext& context) {
  std::vector<source::PastRun>& runs = context.checkpoint.runs;
  const auto same = std::ranges::find(runs, context.run.run_id, &source::PastRun::run_id);
  if (same == runs.end()) return;
  std::vector<std::string>& locations = context.repeated.emplace();
  for (const source::TakenFile& file : same->intake.files) locations.push_back(file.location);
  std::ranges::sort(locations);
  // Those runs are kept as undone, since a purge check still has to know when each file was first
  // taken.
  std::ranges::move(same, runs.end(), std::back_inserter(context.checkpoint.undone));
  std::ranges::sort(context.checkpoint.undone, {}, &source::PastRun::snapshot_id);
  runs.erase(same, runs.end());
}

}  // namespace

SliceContext SliceContext::Begin(FileSystem& fs, const Plan& plan, Slice& slice, SliceNotes& notes,
                                 Diagnostics& findings) {
  const sink::Connector& connector = *plan.target.connector;
  SliceContext context{
      .fs = fs,
      .asset = plan.asset,
      .run = plan.request,
      .plan = plan,
      .strategy = plan.strategy,
      .slice = slice,
      .findings = findings,
      .notes = notes,
      .source_connector = ConnectorOf(fs, plan),
      .journal = connector.open_journal(fs, plan.target),
      .log = plan.target.is_table() ? connector.open_log(fs, plan.target) : nullptr,
      .intake = {.replaces_all = plan.replaces_all}};
  context.intake.mode = ModeOf(context);
  if (context.intake.mode == source::Intake::Mode::kFull) {
    context.checkpoint.summary = source::ReadSummary(*context.journal, source::Refresh::kYes);
  } else {
    context.checkpoint = source::ReadRecentCheckpoint(*context.journal, source::Refresh::kYes);
    if (NeedsAllRuns(context)) RecallAllRuns(context);
    GoBackBeforeOwnRun(context);
  }
  return context;
}

bool SliceContext::Admits(const std::string& location) const {
  return !repeated || std::ranges::binary_search(*repeated, location);
}

bool SliceContext::SkipsTaken() const {
  return plan.mode == LoadMode::kFull && plan.strategy == contract::Strategy::kAppend &&
         plan.request.run_id.empty() && source_connector.resumes;
}

void SliceContext::NoteInputSince(int64_t time_ms) {
  if (time_ms > 0 && (input_since_ms == 0 || time_ms < input_since_ms)) input_since_ms = time_ms;
}

source::ReadOptions QuietReadOptions(const contract::Asset& described) {
  Diagnostics unsaid;
  source::ReadOptions options{.fallback = formats::FormatNamed(described.text_format.format),
                              .text = TextOptionsFor(described, unsaid)};
  options.text.notify = nullptr;
  return options;
}

source::FileProgress ProgressOf(const SliceContext& context, const contract::Asset& described) {
  return {context.fs, QuietReadOptions(described)};
}

SourcePtr AsWhole(SliceContext& context, SourcePtr source) {
  if (const auto table = source ? source->table_version() : std::nullopt) {
    context.intake.table = *table;
    context.intake.whole_table = true;
  }
  return source;
}

void RecordFiles(SliceContext& context, SourcePtr& source, const AdoptSource& adopt) {
  source::Intake& intake = context.intake;
  std::vector<FileInfo> listed(source->inputs().size());
  // The times come first, so that a file which changes meanwhile is noticed by the next run.
  ParallelFor(intake.table.location.empty() ? listed.size() : 0, [&](size_t i) {
    const std::string& location = source->inputs()[i].location;
    if (!location.starts_with('/') && io::RemoteScheme(location).empty()) return;
    listed[i] = context.fs.Stat(location).value_or(FileInfo());
  });
  if (adopt) adopt(source);
  if (!context.defers_digests) source->Fingerprint();
  std::set<std::string> recorded;
  for (const source::TakenFile& file : intake.files) recorded.insert(file.location);
  for (const auto& [input, info] : std::views::zip(source->inputs(), listed)) {
    const std::string location = LocationOf(input);
    if (intake.reread.contains(location) && !input.numbering.empty()) {
      intake.reread_numberings[location] = input.numbering;
    }
    if (intake.reread.contains(location) || recorded.contains(location)) continue;
    if (!intake.is_replay()) context.NoteInputSince(info.modified_ms);
    const auto earlier = context.earlier_rows.find(location);
    const bool is_decoded = info.size != input.size && !io::RemoteScheme(location).empty();
    intake.files.push_back(
        {.location = location,
         .size = input.size,
         .modified_ms = info.modified_ms,
         .digest = input.digest,
         .earlier_rows = earlier == context.earlier_rows.end() ? 0 : earlier->second,
         .stored_size = is_decoded ? info.size : 0,
         .numbering = input.numbering});
  }
}

std::vector<std::string> DigestsOfIntake(const SliceContext& context) {
  const std::string sheets = DescribeSheets(context.plan.described, context.slice.traits.text);
  std::vector<std::string> digests;
  digests.reserve(context.intake.files.size());
  for (const source::TakenFile& file : context.intake.files) {
    digests.push_back(source::DigestText(file.location + file.digest + sheets));
  }
  return digests;
}

void SealIntake(SliceContext& context) {
  Slice& slice = context.slice;
  slice.properties[table::kIntakeProperty] = source::Serialize(context.intake);
  slice.guard = source::GuardIntake(context.journal, context.checkpoint.commit, slice.run_id,
                                    std::move(context.intake));
}

void SealIntakeAfterPass(SliceContext& context, source::Source& source) {
  context.slice.complete_run =
      [&source, journal = context.journal, seen = context.checkpoint.commit,
       intake = std::move(context.intake)](table::RunIdentity& run) mutable {
        run.fingerprint = source.Fingerprint();
        for (const auto& [file, input] : std::views::zip(intake.files, source.inputs())) {
          file.digest = input.digest;
        }
        run.properties[table::kIntakeProperty] = source::Serialize(intake);
        run.guard = source::GuardIntake(journal, seen, run.id, intake);
      };
}

}  // namespace lakepact::app
