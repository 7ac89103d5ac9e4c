#pragma once

#include <map>
#include <string>
#include <string_view>

#include "app/engine/run.h"
#include "contract/model.h"
#include "paimon/schema/schema.h"

namespace lakepact::app {

using MasksByPath = std::map<std::string, contract::Mask>;

/// The masks that a table records, by a field's path, such as `stops[].berth`.
MasksByPath RecordedMasks(const paimon::TableSchema& schema);

/// The same for the Paimon table that is the asset's source; empty for any other source. `request`
/// has only the asset's own sources.
MasksByPath MasksOfSource(FileSystem& fs, const contract::Contract& contract,
                          const contract::Asset& asset, std::string_view contract_file,
                          const CheckRequest& request);

}  // namespace lakepact::app
