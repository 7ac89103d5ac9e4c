#pragma once

#include "check/rules/skip_list.h"
#include "contract/model.h"
#include "run/pass/report.h"
#include "sinks/stored_target.h"

namespace lakepact::app {

/// For a run that has nothing to load: judges the asset's freshness on the rows of its table, and
/// adds the rules to `report`. A failure is an error in `findings`.
void JudgeTableFreshness(const sink::StoredTarget& stored, const contract::Contract& contract,
                         const contract::Asset& asset, rules::SkipList& skips,
                         pipeline::Report& report, Diagnostics& findings);

/// For a run of a follower, whose rows are together only by chance. If they are too old for the
/// contract, that is no failure where the table has fresh rows, or while more of a backlog follows.
void ExcuseLateRows(const sink::StoredTarget& stored, const contract::Contract& contract,
                    const contract::Asset& asset, bool has_more, pipeline::Outcome& outcome);

/// A filter for `StoredTarget::ReadTable`, which passes at least the values since this time.
Predicate RowsSince(const DataField& field, int64_t since_ms);

/// Whether the contract says how old the asset's newest row may be.
bool PromisesFreshness(const contract::Contract& contract, const contract::Asset& asset);

}  // namespace lakepact::app
