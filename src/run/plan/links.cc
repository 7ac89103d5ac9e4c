#include "run/plan/links.h"

#include "check/transform/links.h"
#include "contract/reader_options.h"
#include "formats/text/encoding.h"
#include "run/plan/inputs.h"
#include "run/plan/variables.h"
#include "sinks/all/source_masks.h"

namespace lakepact::app {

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
    const contract::TextFormat format = contract::LinkFormat(link, findings);
    try {
      auto rows = OpenPlace(fs, link.place, format, contract_file, warehouse, findings);
      if (!rows) continue;
      masks[link.name] = sink::MasksOfSource(fs, *rows, /*may_differ=*/true);
      links->Add(link, format, std::move(rows), findings);
    } catch (const Error& error) {
      if (error.code() != codes::kWrongEncoding) throw;
      throw Error(error.code(), error.what(),
                  "name the file's encoding on the link, as in options: {encoding: windows-1252}");
    }
  }
  return links;
}

}  // namespace lakepact::app
