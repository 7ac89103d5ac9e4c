#pragma once

#include "contract/model.h"
#include "formats/input/text_options.h"
#include "lakepact/diagnostic.h"

namespace lakepact::app {

/// A database writes a row of nulls as a spreadsheet writes an empty row. Such a line counts if the
/// contract is a database's and allows that row, unless the asset says otherwise.
bool ExpectsRowsOfNulls(const contract::Contract& contract, const contract::Asset& asset);

/// The asset's encoding and dialect as the readers take them. A setting that they cannot follow
/// is a finding. `findings` also gets the readers' warnings, so it must outlive their scans.
source::TextOptions TextOptionsFor(const contract::Asset& asset, Diagnostics& findings);

}  // namespace lakepact::app
