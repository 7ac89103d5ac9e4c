#pragma once

#include "contract/model.h"
#include "lakepact/diagnostic.h"

namespace lakepact::contract {

/// Turns LakeLogic's `source.options`, under the names that Spark, Polars and pandas give them,
/// into the asset's text format and its fields' spellings. An unknown option is a finding.
void ApplyReaderOptions(Asset& asset, Diagnostics& findings);

/// What the same options say of a link's files.
TextFormat LinkFormat(const Link& link, Diagnostics& findings);

}  // namespace lakepact::contract
