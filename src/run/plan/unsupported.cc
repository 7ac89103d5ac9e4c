#include "run/plan/unsupported.h"

#include <algorithm>

#include "run/plan/destinations.h"
#include "run/plan/refusal.h"
#include "run/plan/strategy.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

bool ConcernsRows(std::string_view feature) {
  return !IsAmong(feature, "source.partition source.dlt lineage") &&
         !feature.starts_with("materialization.") && !feature.ends_with(".post_ingestion");
}

std::string_view Remedy(std::string_view feature) {
  if (feature == "external_logic") {
    return "write it as an sql transformation, or run the code first and pass its output with "
           "--source";
  }
  if (feature == "extraction") {
    return "use json_extract, or derive with regexp_extract; or run the extraction first and pass "
           "its output with --source";
  }
  return kRemove;
}

}  // namespace

void RefuseRowSettings(const contract::Asset& asset, Diagnostics& findings) {
  for (const contract::Feature& feature : asset.execution.features) {
    if (ConcernsRows(feature.name))
      Refuse(findings, feature.origin, feature.name, Remedy(feature.name));
  }
}

void RefuseOutputSettings(const contract::Asset& asset, const RunRequest& run,
                          Diagnostics& findings) {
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
      ParseStrategy(run.strategy).value_or(DefaultStrategy(asset, false)) !=
          contract::Strategy::kScd2) {
    Refuse(findings, settings.origin, "unknown_member without the strategy scd2", kRemove);
  }
  RefuseDestinations(asset, run, findings);
}

}  // namespace lakepact::app
