#include "run/slice/intake.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "lake/paimon/table/runs.h"
#include "lake/views/publish.h"
#include "run/plan/inputs.h"
#include "run/plan/recorded_masks.h"
#include "run/plan/strategy.h"
#include "run/plan/table_owner.h"
#include "run/slice/arrivals.h"
#include "run/slice/intake_parts.h"
#include "run/slice/purged_rows.h"
#include "run/slice/read_settings.h"
#include "run/slice/rebuild.h"
#include "run/slice/repeated_append.h"
#include "sinks/files/file_store.h"
#include "sources/files/standard_input.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using Mode = table::Intake::Mode;
using SourcePtr = std::unique_ptr<source::Source>;

Mode ModeOf(const Plan& plan) {
  if (plan.mode == LoadMode::kReplay) return Mode::kReplay;
  return plan.mode == LoadMode::kIncremental ? Mode::kIncremental : Mode::kFull;
}

// A repeated run id chooses as it did before, so that it is recognised.
void ReadHistory(IntakeContext& context, const paimon::Store& target) {
  context.history = table::ReadIntakeHistory(target);
  context.intake.seen_snapshot_id = context.history.snapshot_id;
  std::vector<table::PastIntake>& runs = context.history.runs;
  const auto same = std::ranges::find(runs, context.run.run_id, &table::PastIntake::run_id);
  if (same == runs.end()) return;
  std::vector<std::string>& locations = context.repeated.emplace();
  for (const table::TakenFile& file : same->intake.files) locations.push_back(file.location);
  std::ranges::sort(locations);
  runs.erase(same, runs.end());
}

// Whether a run of this contract has put rows in the quarantine under that id.
bool HasQuarantined(const IntakeContext& context, const std::string& contract,
                    const std::string& id) {
  const sink::Destination& quarantine = context.plan.quarantine;
  const auto is_own = [&](const table::CommittedRun& earlier) {
    return earlier.run.id == id &&
           paimon::FindOption(earlier.run.properties, kContractKey).value_or(contract) == contract;
  };
  if (!quarantine.is_table()) {
    return std::ranges::any_of(sink::ReadFileRuns(quarantine.path), is_own);
  }
  const paimon::Store store = StoreAt(context.fs, quarantine.table);
  const std::optional<table::CommittedRun> earlier = table::RunLog(store).Find(id);
  return earlier && is_own(*earlier);
}

// The same for a run that races this one, or that follows its crash. A quarantine tells its runs
// apart by their ids, so where tables may share one, the id depends on the table. Earlier releases
// left that out, and a run that they began keeps its id.
std::string DeriveRunId(const IntakeContext& context, const std::string& contract) {
  std::vector<std::string> digests = {fmt::to_string(context.history.records)};
  for (const table::TakenFile& file : context.intake.files) {
    digests.push_back(source::DigestText(file.location + file.digest));
  }
  const std::string prefix = context.intake.mode == Mode::kReplay ? "replay-" : "incremental-";
  const std::string table = context.plan.target.Name();
  std::string id = prefix + source::CombineDigests(digests);
  if (context.plan.quarantine.Name() == table + "_quarantine" ||
      HasQuarantined(context, contract, id)) {
    return id;
  }
  digests.push_back(source::DigestText(table));
  return prefix + source::CombineDigests(std::move(digests));
}

std::optional<std::string> CatchUp(const paimon::Store& store, pipeline::Report& report,
                                   Diagnostics& findings) {
  if (!store.LatestSnapshotId()) return std::nullopt;
  try {
    return publish::Publish(store.fs(), store.root()).Of(publish::kIcebergView);
  } catch (const Error& error) {
    findings.Add(publish::DescribeFailure(codes::kPublishFailed, error, "", ""));
    report.publishing_failed = true;
    return std::nullopt;
  }
}

// The quarantine of a replay is a table. That of another run is caught up only if it is one.
paimon::Store QuarantineStore(const IntakeContext& context) {
  const Plan& plan = context.plan;
  if (plan.quarantine.is_table()) return StoreAt(context.fs, plan.quarantine.table);
  return {context.fs, StoreAt(context.fs, plan.target.table).root() + "_quarantine"};
}

void CatchUpViews(const IntakeContext& context, pipeline::Report& report) {
  if (!context.plan.target.is_table()) return;
  report.quarantine_view_metadata = CatchUp(QuarantineStore(context), report, context.findings);
  report.view_metadata =
      CatchUp(StoreAt(context.fs, context.plan.target.table), report, context.findings);
  report.published = report.view_metadata && !report.publishing_failed;
}

void ReportIdle(const IntakeContext& context, pipeline::Report& report) {
  const auto& settings = context.asset.execution.source;
  const bool is_replay = context.intake.mode == Mode::kReplay;
  report.passed = is_replay || !settings || !settings->fail_if_empty;
  context.findings.Add(
      {.code = codes::kNothingToLoad,
       .severity = report.passed ? Severity::kInfo : Severity::kError,
       .message = fmt::format(is_replay ? fmt::runtime("{} has no quarantined row to replay")
                                        : fmt::runtime("the source has nothing new for {}"),
                              report.table),
       .hint = report.passed ? "" : "the contract says empty_behavior: fail"});
  CatchUpViews(context, report);
}

void ReportRepeated(const IntakeContext& context, const table::PastIntake& earlier,
                    pipeline::Report& report) {
  report.table = context.plan.target.Name();
  report.run_id = earlier.run_id;
  report.passed = report.already_committed = true;
  if (context.plan.target.is_table()) report.snapshot_id = earlier.snapshot_id;
  CatchUpViews(context, report);
}

// The steps of `OpenIntake`, for each way to choose rows. Each gives null as it does.
class Opener {
 public:
  Opener(IntakeContext& context, pipeline::Report& report, const AdoptSource& adopt)
      : context_(context),
        run_(context.run),
        slice_(context.slice),
        findings_(context.findings),
        contract_(context.plan.contract),
        document_(context.plan.document),
        report_(report),
        adopt_(adopt) {}

  SourcePtr OpenAll() {
    SourcePtr source = AsWhole(context_, OpenInput(context_.fs, contract_, context_.asset,
                                                   document_.name, run_.check, &run_, findings_));
    if (!source || findings_.has_errors()) return nullptr;
    Record(source);
    return source;
  }

  // An append that has no run id.
  SourcePtr OpenUnlessTaken() {
    const sink::Destination& target = context_.plan.target;
    const InputChoice& choice = context_.plan.choice.value();
    SourcePtr source = Screen(OpenUntaken(context_, choice, [&](const auto& paths) {
      InputChoice some = choice;
      some.locations = paths;
      return OpenChosenFiles(context_.fs, context_.asset, some, findings_);
    }));
    if (findings_.has_errors()) return nullptr;
    if (source) Record(source);
    const table::PastIntake* const earlier = FindRepeatedRun(context_, target);
    if (earlier == nullptr) {
      slice_.run_id = DeriveAppendId(context_, target, Settings());
      if (!target.is_table()) context_.notes.on_open = CheckOfRacingRuns(context_, target.path);
    } else if (source && earlier->fingerprint == source->Fingerprint() &&
               earlier->properties.contains(kContractKey)) {
      // It is that very run, whose report its id brings back.
      slice_.run_id = earlier->run_id;
    } else {
      ReportRepeated(context_, *earlier, report_);
      return nullptr;
    }
    return source;
  }

  // The flags, and the encoding of the server that the files come from.
  TextFlags FlagsInForce() const {
    const std::optional<InputChoice>& choice = context_.plan.choice;
    return is_replay() || !choice ? slice_.traits.text : choice->text;
  }

  // An incremental load or a replay.
  SourcePtr OpenPart() {
    if (run_.check.stream != nullptr) {
      throw Error(codes::kInvalidArgument, "an Arrow stream is always loaded in full",
                  "use the load mode full, and a run id to make it safe to repeat");
    }
    ReadHistory(context_, StoreAt(context_.fs, context_.plan.target.table));
    report_.table = context_.plan.target.Name();
    const InputChoice& choice = context_.plan.choice.value();
    SourcePtr source =
        Screen(is_replay() ? OpenQuarantined(context_, QuarantineStore(context_), choice)
                           : OpenUnloaded(context_, choice));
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
    if (slice_.run_id.empty()) slice_.run_id = DeriveRunId(context_, report_.contract);
    return source;
  }

 private:
  bool is_replay() const { return context_.intake.mode == Mode::kReplay; }

  SourcePtr Screen(SourcePtr source) const {
    return UnlessPathsTell(std::move(source), context_.asset, run_.check, findings_);
  }

  void Record(SourcePtr& source) {
    slice_.traits.reads_table = !context_.intake.table.location.empty();
    RecordFiles(context_, source, adopt_);
  }

  std::string Settings() const {
    const CheckRequest& check = run_.check;
    return fmt::format("{} {} {} {} {}{}", document_.text, context_.asset.name, check.variables,
                       check.masks, check.skip_rules, Serialize(check.text));
  }

  IntakeContext& context_;
  const RunRequest& run_;
  Slice& slice_;
  Diagnostics& findings_;
  const contract::Contract& contract_;
  const Document& document_;
  pipeline::Report& report_;
  const AdoptSource& adopt_;
};

}  // namespace

bool IntakeContext::Admits(const std::string& location) const {
  return !repeated || std::ranges::binary_search(*repeated, location);
}

std::string LocationOf(const source::Input& input) { return EscapeInvalidUtf8(input.location); }

std::string LocationOf(const source::FoundFile& file) {
  return source::IsStandardInput(file.path) ? source::StandardInput().location()
                                            : EscapeInvalidUtf8(io::Absolute(file.path));
}

bool IsCopyOf(FileSystem& fs, const source::FoundFile& file, const table::TakenFile& taken) {
  return file.size == taken.listed_size() &&
         io::BaseName(file.path) == io::BaseName(taken.location) &&
         source::FolderColumns::Of(LocationOf(file)).values ==
             source::FolderColumns::Of(taken.location).values &&
         source::DigestFile(*fs.Open(file.path)) == taken.digest;
}

SourcePtr AsWhole(IntakeContext& context, SourcePtr source) {
  if (const auto table = source ? source->table_version() : std::nullopt) {
    context.intake.table = {table->location, table->snapshot_id, table->commit};
    context.intake.whole_table = true;
  }
  return source;
}

void RecordFiles(IntakeContext& context, SourcePtr& source, const AdoptSource& adopt) {
  table::Intake& intake = context.intake;
  std::vector<FileInfo> listed(source->inputs().size());
  // The times come first, so that a file which changes meanwhile is noticed by the next run.
  ParallelFor(intake.table.location.empty() ? listed.size() : 0, [&](size_t i) {
    const std::string& location = source->inputs()[i].location;
    if (!location.starts_with('/') && io::RemoteScheme(location).empty()) return;
    listed[i] = context.fs.Stat(location).value_or(FileInfo());
  });
  if (adopt) adopt(source);
  source->Fingerprint();
  std::set<std::string> recorded;
  for (const table::TakenFile& file : intake.files) recorded.insert(file.location);
  for (const auto& [input, info] : std::views::zip(source->inputs(), listed)) {
    const std::string location = LocationOf(input);
    if (intake.reread.contains(location) || recorded.contains(location)) continue;
    const auto earlier = context.earlier_rows.find(location);
    const bool is_decoded = info.size != input.size && !io::RemoteScheme(location).empty();
    intake.files.push_back(
        {.location = location,
         .size = input.size,
         .modified_ms = info.modified_ms,
         .digest = input.digest,
         .earlier_rows = earlier == context.earlier_rows.end() ? 0 : earlier->second,
         .stored_size = is_decoded ? info.size : 0});
  }
}

Slice OpenIntake(FileSystem& fs, const Plan& plan, IntakeNotes& notes, pipeline::Report& report,
                 Diagnostics& findings, const AdoptSource& adopt) {
  const RunRequest& run = plan.request;
  Slice slice{.traits = {.text = run.check.text},
              .run_id = run.run_id,
              .properties = CheckOwner(fs, plan, findings)};
  if (findings.has_errors()) return {};

  IntakeContext context{
      .fs = fs,
      .asset = plan.asset,
      .run = run,
      .plan = plan,
      .strategy = plan.strategy,
      .slice = slice,
      .findings = findings,
      .notes = notes,
      .intake = {.mode = ModeOf(plan),
                 .replaces_all = plan.replaces_all,
                 .target = plan.target.is_table() ? StoreAt(fs, plan.target.table).root()
                                                  : plan.target.path}};
  Opener opener(context, report, adopt);
  SourcePtr source;
  if (plan.mode != LoadMode::kFull) {
    source = opener.OpenPart();
  } else if (plan.strategy == Strategy::kAppend && run.run_id.empty() &&
             run.check.stream == nullptr) {
    source = opener.OpenUnlessTaken();
  } else {
    source = opener.OpenAll();
  }
  if (!source) return {};
  if (plan.target.is_table()) slice.arrivals = PlanArrivals(context, *source);
  RecallDecimalMark(context);
  NoteReadSettings(context, opener.FlagsInForce());
  if (findings.has_errors()) return {};
  slice.properties[table::kIntakeProperty] = table::Serialize(context.intake);
  slice.traits.masks = table::SerializeMasks(MasksOfSource(fs, *source, /*may_differ=*/run.replay));
  slice.source = std::move(source);
  return slice;
}

Slice OpenForCheck(FileSystem& fs, const Plan& plan, Diagnostics& findings) {
  const CheckRequest& check = plan.request.check;
  SourcePtr source = OpenInput(fs, plan.contract, plan.asset, plan.document.name, check,
                               /*run=*/nullptr, findings);
  if (!source) return {};
  std::string masks = table::SerializeMasks(MasksOfSource(fs, *source, /*may_differ=*/true));
  return {.source = std::move(source), .traits = {.text = check.text, .masks = std::move(masks)}};
}

}  // namespace lakepact::app
