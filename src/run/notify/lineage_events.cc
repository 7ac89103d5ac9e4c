#include "run/notify/lineage_events.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "contract/pattern.h"
#include "run/notify/facets.h"
#include "run/notify/lineage_config.h"
#include "run/notify/trouble.h"
#include "support/base/calendar.h"

namespace lakepact::notify {
namespace {

Json ConfiguredTags(const Json& section) {
  Json tags = Json::array();
  if (!section.is_object()) return tags;
  for (const auto& [key, value] : section.items())
    tags.push_back({{"key", key}, {"value", SettingText(value)}, {"source", "USER"}});
  return tags;
}

bool FilterTakes(const Json& filter, const std::string& job) {
  const std::string type = SettingText(Setting(filter, "type"));
  if (type == "exact") return SettingText(Setting(filter, "match")) == job;
  if (type != "regex") return false;
  Diagnostics findings;
  const auto pattern = contract::CompilePattern(
      {fmt::format("^(?:{})", SettingText(Setting(filter, "regex")))}, findings);
  return pattern && pattern->Search(job).value_or(false);
}

}  // namespace

LineageEvents::LineageEvents(const Json& config, std::vector<std::string>& problems)
    : space_(Variable("OPENLINEAGE_NAMESPACE")),
      parent_(ReadParentRun(problems)),
      tags_(Setting(config, "tags")),
      filters_(Setting(config, "filters")) {
  if (space_.empty()) space_ = "lakepact";
}

bool LineageEvents::IsFiltered(const RunFacts& run) const {
  return std::any_of(filters_.begin(), filters_.end(),
                     [&](const Json& filter) { return FilterTakes(filter, JobName(run)); });
}

std::string LineageEvents::Start(const RunFacts& run) const {
  return JsonText(Event("START", run, /*has_ended=*/false));
}

std::string LineageEvents::End(const RunFacts& run) const {
  const pipeline::Report& report = run.report;
  if (report.passed && !report.failure) return JsonText(Event("COMPLETE", run, /*has_ended=*/true));
  if (report.failure && report.failure->code == codes::kCancelled)
    return JsonText(Event("ABORT", run, /*has_ended=*/true));
  Json event = Event("FAIL", run, /*has_ended=*/true);
  event["run"]["facets"]["errorMessage"] =
      Facet("ErrorMessageRunFacet", "1-0-1",
            {{"message", fmt::format("{}", fmt::join(DescribeTrouble(run), "\n"))},
             {"programmingLanguage", "C++"}});
  return JsonText(event);
}

Json LineageEvents::Event(std::string_view type, const RunFacts& run, bool has_ended) const {
  const int64_t time_ms = run.report.started_ms + (has_ended ? run.report.duration_ms : 0);
  Json job = {
      {"jobType",
       Facet("JobTypeJobFacet", "2-0-4",
             {{"processingType", "BATCH"}, {"integration", "LAKEPACT"}, {"jobType", "JOB"}})}};
  if (Json tags = ConfiguredTags(Setting(tags_, "job")); !tags.empty())
    job["tags"] = Facet("TagsJobFacet", "1-0-0", {{"tags", std::move(tags)}});
  return {{"eventType", type},
          {"eventTime", FormatTimestamp(time_ms, 1000) + "Z"},
          {"producer", Producer()},
          {"schemaURL", "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"},
          {"run", {{"runId", run.attempt}, {"facets", RunFacets(run, has_ended)}}},
          {"job", {{"namespace", space_}, {"name", JobName(run)}, {"facets", std::move(job)}}},
          {"inputs", InputDatasets(run, has_ended)},
          {"outputs", OutputDatasets(run, has_ended)}};
}

Json LineageEvents::RunFacets(const RunFacts& run, bool has_ended) const {
  Json facets = {
      {"processing_engine", Facet("ProcessingEngineRunFacet", "1-1-1",
                                  {{"name", "lakepact"}, {"version", LAKEPACT_VERSION}})}};
  if (!parent_.is_null()) facets["parent"] = Facet("ParentRunFacet", "1-2-0", parent_);
  Json tags = ConfiguredTags(Setting(tags_, "run"));
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) tags.push_back({{"key", key}, {"value", value}, {"source", "LAKEPACT"}});
  };
  add("contract_version", run.report.contract_version);
  if (has_ended) add("run_id", run.report.run_id);
  if (!tags.empty()) facets["tags"] = Facet("TagsRunFacet", "1-0-0", {{"tags", std::move(tags)}});
  return facets;
}

}  // namespace lakepact::notify
