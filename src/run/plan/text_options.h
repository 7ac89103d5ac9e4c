#pragma once

#include "contract/model.h"
#include "formats/input/text_options.h"
#include "lakepact/diagnostic.h"

namespace lakepact::app {

/// Decides what a line of only separators is, unless the asset says so. If a required field rules
/// out a row of nulls, the line is skipped. Otherwise it is such a row under a database's contract,
/// and is in doubt under any other.
void SettleEmptyRows(const contract::Contract& contract, contract::Asset& asset);

source::EmptyRows EmptyRowsOf(const contract::Dialect& dialect);

/// The asset's encoding and dialect as the readers take them. A setting that they cannot follow
/// is a finding. `findings` also gets the readers' warnings, so it must outlive their scans.
source::TextOptions TextOptionsFor(const contract::Asset& asset, Diagnostics& findings);

}  // namespace lakepact::app
