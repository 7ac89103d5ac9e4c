#include "run/plan/shaping.h"

#include "check/transform/links.h"
#include "formats/text/encoding.h"
#include "run/plan/inputs.h"
#include "run/plan/recorded_masks.h"
#include "run/plan/refusal.h"
#include "run/plan/variables.h"

namespace lakepact::app {
namespace {

bool ConcernsRows(std::string_view feature) {
  return !IsOneOf(feature, "source.partition source.dlt lineage") &&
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

std::shared_ptr<const transform::Links> OpenLinks(FileSystem& fs, const contract::Asset& asset,
                                                  std::string_view contract_file,
                                                  const std::string& warehouse,
                                                  std::map<std::string, table::StoredMasks>& masks,
                                                  Diagnostics& findings) {
  if (asset.execution.links.empty()) return nullptr;
  const auto links = std::make_shared<transform::Links>();
  for (const contract::Link& link : asset.execution.links) {
    if (!RequireResolved(link.place.path + link.place.database + link.place.table, link.origin,
                         findings))
      continue;
    try {
      auto rows = OpenPlace(fs, link.place, contract_file, warehouse, findings);
      if (!rows) continue;
      masks[link.name] = MasksOfSource(fs, *rows, /*may_differ=*/true);
      links->Add(link, std::move(rows), findings);
    } catch (const Error& error) {
      if (error.code() != codes::kWrongEncoding) throw;
      throw Error(
          error.code(), error.what(),
          "a link is read as UTF-8, so save it as that; or load it with `lakepact table write "
          "NAME --source FILE --encoding windows-1252`, and link to that table");
    }
  }
  return links;
}

}  // namespace lakepact::app
