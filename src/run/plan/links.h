#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "schemas/table/masks.h"

namespace lakepact::transform {
class Links;
}

namespace lakepact::app {

/// Opens the asset's links; null if it has none. A table that one names is in `warehouse`.
/// `masks` gets, by a link's name, those that its values have been through.
std::shared_ptr<const transform::Links> OpenLinks(FileSystem& fs, const contract::Asset& asset,
                                                  std::string_view contract_file,
                                                  const std::string& warehouse,
                                                  std::map<std::string, table::StoredMasks>& masks,
                                                  Diagnostics& findings);

}  // namespace lakepact::app
