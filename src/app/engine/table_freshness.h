#pragma once

#include "contract/model.h"
#include "paimon/store.h"
#include "pipeline/report.h"
#include "rules/skip_list.h"

namespace lakepact::app {

/// For a run that has nothing to load: judges the asset's freshness on the rows of its table, and
/// adds the rules to `report`. A failure is an error in `findings`.
void JudgeTableFreshness(const paimon::Store& table, const contract::Contract& contract,
                         const contract::Asset& asset, rules::SkipList& skips,
                         pipeline::Report& report, Diagnostics& findings);

/// Whether the contract says how old the asset's newest row may be.
bool PromisesFreshness(const contract::Contract& contract, const contract::Asset& asset);

}  // namespace lakepact::app
