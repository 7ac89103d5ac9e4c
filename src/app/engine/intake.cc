#include "app/engine/intake.h"

#include "app/engine/inputs.h"
#include "app/engine/intake_parts.h"
#include "app/engine/refusal.h"
#include "app/engine/strategy.h"
#include "app/engine/table_ref.h"
#include "app/engine/table_source.h"
#include "base/parallel.h"
#include "io/path.h"
#include "publish/publish.h"
#include "source/fingerprint.h"
#include "source/folder_columns.h"
#include "source/standard_input.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using Mode = table::Intake::Mode;

Mode ChooseMode(const contract::Asset& asset, const RunRequest& run) {
  if (!IsOneOf(run.load_mode, " full incremental")) {
    throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is not a load mode", run.load_mode),
                "the modes are full and incremental");
  }
  if (run.replay) return Mode::kReplay;
  const auto& source = asset.execution.source;
  const bool declared = source && source->load_mode == contract::LoadMode::kIncremental;
  const bool incremental = run.load_mode.empty() ? declared : run.load_mode == "incremental";
  return incremental ? Mode::kIncremental : Mode::kFull;
}

// Only a table's commits record what was loaded.
void RequireTables(Mode mode, const WritePlan& plan, const contract::Asset& asset) {
  if (mode != Mode::kFull && !plan.target.is_table()) {
    throw Error(codes::kUnsupported, "an incremental load or a replay into files is not supported",
                "pass --target-format paimon, or --load-mode full");
  }
  if (mode == Mode::kReplay &&
      (!plan.quarantine.is_table() || asset.execution.quarantine.overwrite)) {
    throw Error(codes::kUnsupported,
                "a replay is not supported unless the quarantine is a table that runs append to",
                "run the source again");
  }
}

// Replayed rows complete a load, so they must not replace it.
void AvoidOverwrite(WritePlan& plan, RunRequest& run) {
  if (plan.strategy != Strategy::kOverwrite) return;
  if (!run.strategy.empty()) {
    throw Error(codes::kInvalidArgument, "a replay cannot overwrite", "leave out --strategy");
  }
  plan.strategy = plan.primary_keys.empty() ? Strategy::kAppend : Strategy::kMerge;
  run.strategy = plan.primary_keys.empty() ? "append" : "merge";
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

void RecordFiles(FileSystem& fs, std::unique_ptr<source::Source>& source, const AdoptSource& adopt,
                 table::Intake& intake) {
  std::vector<table::TakenFile> files(source->inputs().size());
  // The times come first, so that a file which changes meanwhile is noticed by the next run.
  ParallelFor(intake.table.location.empty() ? files.size() : 0, [&](size_t i) {
    const std::string& location = source->inputs()[i].location;
    if (!location.starts_with('/') && io::RemoteScheme(location).empty()) return;
    if (const auto info = fs.Stat(location)) files[i].modified_ms = info->modified_ms;
  });
  if (adopt) adopt(source);
  source->Fingerprint();
  const std::vector<source::Input>& inputs = source->inputs();
  for (size_t i = 0; i < files.size(); ++i) {
    files[i] = {LocationOf(inputs[i]), inputs[i].size, files[i].modified_ms, inputs[i].digest};
  }
  intake.files.append_range(files);
}

// The same for a run that races this one, or that follows its crash.
std::string DeriveRunId(const IntakeContext& context) {
  std::vector<std::string> digests = {fmt::to_string(context.history.records)};
  for (const table::TakenFile& file : context.intake.files) {
    digests.push_back(source::DigestText(file.location + file.digest));
  }
  return fmt::format("{}-{}", context.intake.mode == Mode::kReplay ? "replay" : "incremental",
                     source::CombineDigests(std::move(digests)));
}

std::optional<std::string> CatchUp(const paimon::Store& store, pipeline::Report& report,
                                   Diagnostics& findings) {
  if (!store.LatestSnapshotId()) return std::nullopt;
  try {
    return publish::Publish(store.fs(), store.root());
  } catch (const Error& error) {
    findings.Add(publish::DescribeFailure(codes::kPublishFailed, error, "", ""));
    report.publishing_failed = true;
    return std::nullopt;
  }
}

void ReportIdle(const IntakeContext& context, const paimon::Store& target,
                const paimon::Store& quarantine, pipeline::Report& report) {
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
  report.quarantine_iceberg_metadata = CatchUp(quarantine, report, context.findings);
  report.iceberg_metadata = CatchUp(target, report, context.findings);
  report.published = report.iceberg_metadata && !report.publishing_failed;
}

std::unique_ptr<source::Source> OpenPart(IntakeContext& context, const contract::Contract& contract,
                                         std::string_view contract_file,
                                         const paimon::Store& quarantine) {
  const CheckRequest& check = context.run.check;
  if (check.stream != nullptr) {
    throw Error(codes::kInvalidArgument, "an Arrow stream is always loaded in full",
                "use the load mode full, and a run id to make it safe to repeat");
  }
  RefuseSourceSettings(context.asset, check, context.findings);
  const bool is_replay = context.intake.mode == Mode::kReplay;
  std::optional<InputChoice> choice = InputChoice{.format = check.source_format};
  if (!is_replay || !check.sources.empty() || !check.server.empty()) {
    choice = ChooseInput(contract, context.asset, contract_file, check, context.findings);
  }
  if (!choice || context.findings.has_errors()) return nullptr;
  return UnlessPathsTell(is_replay ? OpenQuarantined(context, quarantine, *std::move(choice))
                                   : OpenUnloaded(context, *std::move(choice)),
                         context.asset, check, context.findings);
}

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
  return file.size == taken.size && io::BaseName(file.path) == io::BaseName(taken.location) &&
         source::FolderColumns::Of(LocationOf(file)).values ==
             source::FolderColumns::Of(taken.location).values &&
         source::DigestFile(*fs.Open(file.path)) == taken.digest;
}

std::unique_ptr<source::Source> OpenIntake(FileSystem& fs, const contract::Contract& contract,
                                           const contract::Asset& asset,
                                           std::string_view contract_file, RunRequest& run,
                                           pipeline::Report& report, Diagnostics& findings,
                                           const AdoptSource& adopt) {
  if (run.check.warehouse.empty()) run.check.warehouse = run.warehouse;
  const Mode mode = ChooseMode(asset, run);
  std::unique_ptr<source::Source> source;
  if (mode == Mode::kFull) {
    source = OpenInput(fs, contract, asset, contract_file, run.check, &run, findings);
  }
  if (findings.has_errors()) return nullptr;

  WritePlan plan = PlanWrite(fs, contract, asset, contract_file, run.check, &run);
  RequireTables(mode, plan, asset);
  if (!plan.target.is_table()) return source;
  if (mode == Mode::kReplay) AvoidOverwrite(plan, run);
  const table::Location& location = plan.target.table;
  const paimon::Store target = StoreAt(fs, location);
  IntakeContext context{.fs = fs,
                        .asset = asset,
                        .run = run,
                        .plan = plan,
                        .strategy = plan.strategy,
                        .findings = findings,
                        .intake = {.mode = mode,
                                   .replaces_all = plan.strategy == Strategy::kOverwrite &&
                                                   asset.partition_by.empty(),
                                   .target = target.root()}};
  if (mode != Mode::kFull) {
    const paimon::Store quarantine = plan.quarantine.is_table()
                                         ? StoreAt(fs, plan.quarantine.table)
                                         : paimon::Store(fs, target.root() + "_quarantine");
    ReadHistory(context, target);
    source = OpenPart(context, contract, contract_file, quarantine);
    report.table = FullName(location);
    if (findings.has_errors()) return nullptr;
    if (!source) ReportIdle(context, target, quarantine, report);
  } else if (const auto* const table = dynamic_cast<const TableSource*>(source.get())) {
    context.intake.table = table->version();
    context.intake.whole_table = true;
  }
  if (!source) return nullptr;
  run.reads_table = !context.intake.table.location.empty();
  RecordFiles(fs, source, adopt, context.intake);
  if (mode != Mode::kFull && run.run_id.empty()) run.run_id = DeriveRunId(context);
  run.properties[table::kIntakeProperty] = table::Serialize(context.intake);
  return source;
}

}  // namespace lakepact::app
