#include "run/slice/open_slice.h"

#include <fmt/ranges.h>

#include "formats/input/fingerprint.h"
#include "run/plan/inputs.h"
#include "run/plan/table_owner.h"
#include "run/slice/arrivals.h"
#include "run/slice/context.h"
#include "run/slice/hold_source.h"
#include "run/slice/portion.h"
#include "run/slice/purged_rows.h"
#include "run/slice/read_settings.h"
#include "run/slice/rebuild.h"
#include "run/slice/repeated_append.h"
#include "sinks/all/connectors.h"
#include "sinks/all/source_masks.h"

namespace lakepact::app {
namespace {

using SourcePtr = std::unique_ptr<source::Source>;

// Whether a run of this contract has put rows in the quarantine under that id.
bool HasQuarantined(const SliceContext& context, const std::string& contract,
                    const std::string& id) {
  const sink::Destination& quarantine = context.plan.quarantine;
  const auto earlier = quarantine.connector->open_journal(context.fs, quarantine)->Find(id);
  return earlier &&
         table::FindProperty(earlier->run.properties, table::kContractKey).value_or(contract) ==
             contract;
}

// Derives the id from the input, so that a racing run or a repeat after a crash gets the same one.
// A quarantine tells its runs apart by their ids, so if several tables may share it, the id depends
// on the table's name too. Earlier releases left the name out, and a run that they began keeps that
// id.
std::string RunIdAfter(int64_t recorded, const SliceContext& context, const std::string& contract) {
  std::vector<std::string> digests = DigestsOfIntake(context);
  digests.push_back(fmt::to_string(recorded));
  const std::string prefix = context.intake.is_replay() ? "replay-" : "incremental-";
  const std::string table = context.plan.target.Name();
  std::string id = prefix + source::CombineDigests(digests);
  if (context.plan.quarantine.Name() == table + "_quarantine" ||
      HasQuarantined(context, contract, id)) {
    return id;
  }
  digests.push_back(source::DigestText(table));
  return prefix + source::CombineDigests(std::move(digests));
}

// A checkpoint does not count the runs that another engine's rollback has erased since it was
// stored, but their ids stay taken.
std::string DeriveRunId(const SliceContext& context, const std::string& contract) {
  for (int64_t recorded = context.checkpoint.recorded;; ++recorded) {
    std::string id = RunIdAfter(recorded, context, contract);
    if (!source::IsSpentId(*context.journal, id, context.checkpoint.commit)) return id;
  }
}

std::optional<std::string> CatchUp(const SliceContext& context,
                                   const sink::Destination& destination, pipeline::Report& report) {
  if (!destination.is_table()) return std::nullopt;
  try {
    return destination.connector->publish(context.fs, destination);
  } catch (const Error& error) {
    context.findings.Add(sink::DescribePublishFailure(error, "", ""));
    report.publishing_failed = true;
    return std::nullopt;
  }
}

void CatchUpViews(const SliceContext& context, pipeline::Report& report) {
  if (!context.plan.target.is_table()) return;
  report.quarantine_view_metadata = CatchUp(context, context.plan.quarantine, report);
  report.view_metadata = CatchUp(context, context.plan.target, report);
  report.published = report.view_metadata && !report.publishing_failed;
}

void ReportIdle(const SliceContext& context, pipeline::Report& report) {
  const auto& settings = context.asset.execution.source;
  const bool is_replay = context.intake.is_replay();
  report.passed =
      is_replay || context.run.following != nullptr || !settings || !settings->fail_if_empty;
  context.findings.Add(
      {.code = codes::kNothingToLoad,
       .severity = report.passed ? Severity::kInfo : Severity::kError,
       .message = fmt::format(is_replay ? fmt::runtime("{} has no quarantined row to replay")
                                        : fmt::runtime("the source has nothing new for {}"),
                              report.table),
       .hint = report.passed ? "" : "the contract says empty_behavior: fail"});
  CatchUpViews(context, report);
}

void ReportRepeated(const SliceContext& context, const source::PastRun& earlier,
                    pipeline::Report& report) {
  report.table = context.plan.target.Name();
  report.run_id = earlier.run_id;
  report.passed = report.already_committed = true;
  if (context.plan.target.is_table()) report.snapshot_id = earlier.snapshot_id;
  CatchUpViews(context, report);
}

// The ways to choose a run's rows. Each method returns null if there is an error, or nothing to
// load.
class Opener {
 public:
  Opener(SliceContext& context, pipeline::Report& report, const AdoptSource& adopt)
      : context_(context),
        run_(context.run),
        slice_(context.slice),
        findings_(context.findings),
        document_(context.plan.document),
        report_(report),
        adopt_(adopt) {}

  SourcePtr OpenAll() {
    SourcePtr source = AsWhole(
        context_, OpenInput(context_.fs, context_.plan, context_.source_connector, findings_));
    if (!source || findings_.has_errors()) return nullptr;
    Record(source);
    return source;
  }

  // An append that has no run id.
  SourcePtr OpenUnlessTaken() {
    const sink::Destination& target = context_.plan.target;
    const InputChoice& choice = context_.plan.choice;
    SourcePtr source = Screen(OpenUntaken(context_, choice, [&](const auto& paths) {
      return OpenChosenFiles(context_.fs, context_.plan, paths, findings_);
    }));
    if (findings_.has_errors()) return nullptr;
    if (source) Record(source);
    const source::PastRun* const earlier = FindRepeatedRun(context_, target);
    if (earlier == nullptr) {
      slice_.run_id = DeriveAppendId(context_, target, Settings());
    } else if (source && earlier->fingerprint == source->Fingerprint() && earlier->has_contract) {
      // The input is exactly that of the earlier run. Taking its id makes the load repeat its
      // report.
      slice_.run_id = earlier->run_id;
    } else {
      ReportRepeated(context_, *earlier, report_);
      return nullptr;
    }
    return source;
  }

  // The flags, and the encoding of the server that the files come from.
  TextFlags FlagsInForce() const {
    return is_replay() ? slice_.traits.text : context_.plan.choice.text;
  }

  // An incremental load or a replay.
  SourcePtr OpenPart() {
    const bool may_load = AttendFeed(context_);
    if (const source::Connector& connector = context_.source_connector; !connector.resumes) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("the {} is always loaded in full", connector.name),
                  "use the load mode full, and a run id to make it safe to repeat");
    }
    report_.table = context_.plan.target.Name();
    const InputChoice& choice = context_.plan.choice;
    SourcePtr source;
    if (may_load)
      source = Screen(is_replay() ? OpenQuarantined(context_, choice) : OpenUnloaded(context_));
    if (findings_.has_errors()) return nullptr;
    report_.rows_superseded = context_.rows_superseded;
    if (!source) {
      ReportIdle(context_, report_);
      return nullptr;
    }
    Record(source);
    KeepPurgedRowsOut(context_, *source);
    if (findings_.has_errors()) return nullptr;
    if (context_.notes.partitions.has_all_files) NoteRereadInputs(context_, *source);
    RecordPortion(context_);
    if (slice_.run_id.empty()) slice_.run_id = DeriveRunId(context_, report_.contract);
    return source;
  }

 private:
  bool is_replay() const { return context_.intake.is_replay(); }

  SourcePtr Screen(SourcePtr source) const {
    return UnlessPathsTell(std::move(source), context_.asset, run_.check, findings_);
  }

  void Record(SourcePtr& source) {
    slice_.traits.reads_table = context_.intake.reads_table();
    RecordFiles(context_, source, adopt_);
  }

  std::string Settings() const {
    const CheckRequest& check = run_.check;
    return fmt::format("{} {} {} {} {}{}", document_.text, context_.asset.name, check.variables,
                       check.masks, check.skip_rules, Serialize(check.text));
  }

  SliceContext& context_;
  const RunRequest& run_;
  Slice& slice_;
  Diagnostics& findings_;
  const Document& document_;
  pipeline::Report& report_;
  const AdoptSource& adopt_;
};

}  // namespace

Slice OpenSlice(FileSystem& fs, const Plan& plan, SliceNotes& notes, pipeline::Report& report,
                Diagnostics& findings, const AdoptSource& adopt) {
  const RunRequest& run = plan.request;
  Slice slice{.traits = {.text = run.check.text}, .run_id = run.run_id};
  SliceContext context = SliceContext::Begin(fs, plan, slice, notes, findings);
  if (context.log && context.WantsFigures())
    report.earlier_commit_ms = context.log->Newest().time_ms;
  slice.properties = CheckOwner(fs, plan, context.checkpoint.summary.owner, findings);
  if (findings.has_errors()) return {};

  // A fingerprint before the pass would be a second look at a source that can be read only once.
  // Only a run id that may have been used, or the order of a merge, needs it so soon.
  context.defers_digests = !context.source_connector.resumes && run.run_id.empty() &&
                           plan.primary_keys.empty() && plan.strategy != contract::Strategy::kScd2;
  Opener opener(context, report, adopt);
  SourcePtr source;
  if (plan.mode != LoadMode::kFull) {
    source = opener.OpenPart();
  } else if (context.SkipsTaken()) {
    source = opener.OpenUnlessTaken();
  } else {
    source = opener.OpenAll();
  }
  report.input_since_ms = context.input_since_ms;
  slice.acknowledge = HoldSourceTable(context, /*has_rows=*/source != nullptr);
  if (!source) return {};
  if (plan.target.is_table()) slice.arrivals = PlanArrivals(context, *source);
  RecallDecimalMark(context);
  NoteReadSettings(context, opener.FlagsInForce());
  if (findings.has_errors()) return {};
  if (context.defers_digests) {
    SealIntakeAfterPass(context, *source);
  } else {
    SealIntake(context);
  }
  slice.traits.masks =
      table::SerializeMasks(sink::MasksOfSource(fs, *source, /*may_differ=*/run.replay));
  slice.source = std::move(source);
  return slice;
}

Slice OpenForCheck(FileSystem& fs, const Plan& plan, Diagnostics& findings) {
  const CheckRequest& check = plan.request.check;
  SourcePtr source = OpenInput(fs, plan, ConnectorOf(fs, plan), findings);
  if (!source) return {};
  std::string masks = table::SerializeMasks(sink::MasksOfSource(fs, *source, /*may_differ=*/true));
  return {.source = std::move(source), .traits = {.text = check.text, .masks = std::move(masks)}};
}

}  // namespace lakepact::app
