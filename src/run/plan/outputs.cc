#include "run/plan/outputs.h"

#include "check/masking/field_notes.h"
#include "run/pass/load.h"
#include "run/plan/refusal.h"
#include "run/plan/strategy.h"
#include "run/plan/table_owner.h"
#include "support/base/ids.h"

namespace lakepact::app {
namespace {

std::optional<double> ChooseMaxQuarantined(const RunRequest& request,
                                           const contract::Asset& asset) {
  const contract::QuarantineSettings& quarantine = asset.execution.quarantine;
  if (quarantine.enabled && !quarantine.fail_on_quarantine) return request.max_quarantined;
  return request.max_quarantined.value_or(0);
}

}  // namespace

void RefuseOutputSettings(const contract::Asset& asset, const RunRequest* run,
                          Diagnostics& findings) {
  if (run == nullptr) return;
  const contract::Execution& execution = asset.execution;
  for (const contract::Feature& feature : execution.features) {
    if (feature.name.starts_with("materialization.") || feature.name.ends_with(".post_ingestion"))
      Refuse(findings, feature.origin, feature.name, kRemove);
  }
  const Node& preserved = execution.declared["lineage"]["preserve_upstream"];
  if (!preserved.items().empty() &&
      std::ranges::contains(execution.features, "lineage", &contract::Feature::name)) {
    Refuse(findings, preserved.origin(), "lineage.preserve_upstream",
           "rename those columns with a transformation, and declare them");
  }
  const contract::Materialization& settings = execution.materialization;
  if (settings.unknown_member &&
      ParseStrategy(run->strategy).value_or(DefaultStrategy(asset, false)) !=
          contract::Strategy::kScd2) {
    Refuse(findings, settings.origin, "unknown_member without the strategy scd2", kRemove);
  }
  RefuseDestinations(asset, *run, findings);
}

void LoadOutputs(FileSystem& fs, const pipeline::Job& job, const WritePlan& plan,
                 source::Source& source, const RunRequest& request, const IntakeNotes& notes,
                 pipeline::Report& report, Diagnostics& findings, pipeline::RemoteWriter* remote) {
  pipeline::LoadOptions options{
      .target = plan.target,
      .quarantine = plan.quarantine,
      .filled = plan.filled,
      .table_options = request.options,
      .primary_keys = plan.primary_keys,
      .order_by = plan.order_by,
      .overwrite = plan.strategy == contract::Strategy::kOverwrite,
      .partition = request.partition,
      .max_quarantined = ChooseMaxQuarantined(request, job.asset()),
      .allow_empty = request.allow_empty,
      .allow_shrink = request.allow_shrink,
      .replays = request.replay,
      .arrivals = request.arrivals,
      .partitions = notes.partitions,
      .on_open = notes.on_open,
      .run = {.id = request.run_id.empty() ? NewUuid() : request.run_id,
              .fingerprint = notes.rebuild.fingerprint.empty() ? source.Fingerprint()
                                                               : notes.rebuild.fingerprint,
              .properties = {{kContractKey, report.contract},
                             {"lakepact.contract-version", report.contract_version},
                             {"lakepact.masks", pipeline::ListMasks(job.asset().fields)}}},
      .remote = remote};
  if (plan.quarantine.Name() != plan.target.Name() + "_quarantine") {
    options.run.properties[std::string(kQuarantineProperty)] =
        EscapeInvalidUtf8(plan.quarantine.Name());
  }
  options.run.properties.insert_range(request.properties);
  pipeline::Load(fs, job, options, report, findings);
}

}  // namespace lakepact::app
