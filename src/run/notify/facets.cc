#include "run/notify/facets.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "schemas/paimon/types.h"
#include "support/io/path.h"

namespace lakepact::notify {
namespace {

using pipeline::RuleResult;
using pipeline::Status;

Json Named(const Dataset& dataset) {
  return {{"namespace", dataset.space}, {"name", dataset.name}, {"facets", Json::object()}};
}

Json VersionFacet(int64_t snapshot_id) {
  return Facet("DatasetVersionDatasetFacet", "1-0-1",
               {{"datasetVersion", std::to_string(snapshot_id)}});
}

Json SchemaFacet(Json fields) {
  return Facet("SchemaDatasetFacet", "1-2-0", {{"fields", std::move(fields)}});
}

Json SchemaField(const DataField& field) {
  Json json = {{"name", field.name}, {"type", ToString(field.type)}};
  if (field.description && !field.description->empty()) json["description"] = *field.description;
  if (field.type.root != TypeRoot::kRow) return json;
  for (const DataField& child : field.type.children) json["fields"].push_back(SchemaField(child));
  return json;
}

// Only the columns that the contract reads. The others' names could be data, as in a file that
// lacks its header.
Json InputNamed(const Dataset& dataset, const RunFacts& run) {
  Json fields = Json::array();
  for (const TargetColumn& column : run.columns) {
    for (const ColumnSource& source : column.sources) {
      Json field = {{"name", source.column}};
      if (source.dataset == dataset &&
          std::find(fields.begin(), fields.end(), field) == fields.end())
        fields.push_back(std::move(field));
    }
  }
  Json json = Named(dataset);
  if (!fields.empty()) json["facets"]["schema"] = SchemaFacet(std::move(fields));
  return json;
}

// A query's own value may be one from the data, and an age gives away a timestamp.
Json AssertionOf(const RuleResult& rule, const RunFacts& run) {
  Json json = {
      {"assertion", rule.name}, {"name", rule.name}, {"success", rule.status == Status::kPassed}};
  if (rule.columns.size() == 1) json["column"] = rule.columns.front();
  for (const TargetColumn& column : run.columns) {
    if (rule.columns.empty() && rule.name.starts_with(column.field.name + "."))
      json["column"] = column.field.name;
  }
  if (rule.status != Status::kPassed)
    json["severity"] = rule.status == Status::kFailed ? "error" : "warn";
  if (rule.value && (rule.unit == "rows" || rule.unit == "percent")) {
    json["actual"] = *rule.value;
    json["params"] = {{"unit", rule.unit}};
  }
  return json;
}

Json InputFacets(const RunFacts& run) {
  const pipeline::Report& report = run.report;
  Json facets = Json::object();
  // Nothing counts the rows of each of several.
  if (run.inputs.size() == 1) {
    facets["inputStatistics"] = Facet("InputStatisticsInputDatasetFacet", "1-0-0",
                                      {{"rowCount", report.outcome.rows_read},
                                       {"size", report.bytes_read},
                                       {"fileCount", run.input_files}});
  }
  Json assertions = Json::array();
  for (const RuleResult& rule : report.outcome.rules) {
    if (rule.status != Status::kSkipped) assertions.push_back(AssertionOf(rule, run));
  }
  if (!assertions.empty()) {
    facets["dataQualityAssertions"] = Facet("DataQualityAssertionsDatasetFacet", "1-1-0",
                                            {{"assertions", std::move(assertions)}});
  }
  return facets;
}

Json InputField(const ColumnSource& source, bool is_masked) {
  const bool is_join = source.how == "JOIN";
  const Json transformation = {
      {"type", is_join ? "INDIRECT" : "DIRECT"},
      {"subtype", is_masked && source.how == "IDENTITY" ? "TRANSFORMATION" : source.how},
      {"masking", is_masked}};
  return {{"namespace", source.dataset.space},
          {"name", source.dataset.name},
          {"field", source.column},
          {"transformations", Json::array({transformation})}};
}

void AddColumns(const RunFacts& run, Json& facets) {
  Json fields = Json::array();
  Json lineage = Json::object();
  for (const TargetColumn& column : run.columns) {
    fields.push_back(SchemaField(column.field));
    for (const ColumnSource& source : column.sources)
      lineage[column.field.name]["inputFields"].push_back(InputField(source, column.is_masked));
  }
  if (!fields.empty()) facets["schema"] = SchemaFacet(std::move(fields));
  if (lineage.empty()) return;
  facets["columnLineage"] =
      Facet("ColumnLineageDatasetFacet", "1-2-0", {{"fields", std::move(lineage)}});
}

// Like Spark's, a table is named by its folder and linked to its name in the warehouse.
Json OutputNamed(const sink::Destination& destination) {
  Json json = Named(DatasetAt(destination.Root()));
  if (!destination.is_table()) return json;
  const std::string warehouse = io::Absolute(destination.table.warehouse);
  const Json link = {{"namespace", (warehouse.starts_with('/') ? "file:" : "") + warehouse},
                     {"name", destination.Name()},
                     {"type", "TABLE"}};
  json["facets"]["symlinks"] =
      Facet("SymlinksDatasetFacet", "1-0-1", {{"identifiers", Json::array({link})}});
  return json;
}

void AddWritten(const Json& counts, Json& dataset) {
  dataset["outputFacets"]["outputStatistics"] =
      Facet("OutputStatisticsOutputDatasetFacet", "1-0-2", counts);
}

}  // namespace

Json Facet(std::string_view name, std::string_view version, const Json& body) {
  Json facet = {
      {"_producer", Producer()},
      {"_schemaURL",
       fmt::format("https://openlineage.io/spec/facets/{0}/{1}.json#/$defs/{1}", version, name)}};
  facet.update(body);
  return facet;
}

std::string_view Producer() { return "pkg:generic/lakepact@" LAKEPACT_VERSION; }

Json InputDatasets(const RunFacts& run, bool has_ended) {
  Json datasets = Json::array();
  for (const Dataset& input : run.inputs) {
    Json json = InputNamed(input, run);
    if (run.input_snapshot) json["facets"]["version"] = VersionFacet(*run.input_snapshot);
    if (has_ended) json["inputFacets"] = InputFacets(run);
    datasets.push_back(std::move(json));
  }
  for (const Dataset& link : run.links) datasets.push_back(InputNamed(link, run));
  return datasets;
}

Json OutputDatasets(const RunFacts& run, bool has_ended) {
  if (run.plan == nullptr) return Json::array();
  const pipeline::Report& report = run.report;
  Json target = OutputNamed(run.plan->target);
  if (!has_ended) return Json::array({std::move(target)});
  Json& facets = target["facets"];
  // A run that was stopped has not given the table its columns.
  if (report.passed) AddColumns(run, facets);
  if (report.snapshot_id) facets["version"] = VersionFacet(*report.snapshot_id);
  if (report.committed && run.plan->replaces_all) {
    facets["lifecycleStateChange"] =
        Facet("LifecycleStateChangeDatasetFacet", "1-0-1", {{"lifecycleStateChange", "OVERWRITE"}});
  }
  const int64_t accepted = report.outcome.rows_accepted - report.rows_superseded;
  const int64_t rejected = report.committed ? report.outcome.rows_quarantined : 0;
  Json counts = {{"rowCount", report.committed ? accepted : 0}};
  // The report's bytes include the quarantine's.
  if (rejected == 0) counts["size"] = report.bytes_written;
  AddWritten(counts, target);
  Json datasets = Json::array({std::move(target)});
  if (rejected > 0) {
    datasets.push_back(OutputNamed(run.plan->quarantine));
    AddWritten({{"rowCount", rejected}}, datasets.back());
  }
  return datasets;
}

}  // namespace lakepact::notify
