#pragma once

// Which of an asset's fields and rules apply before its post steps, and which after them.

#include <string>
#include <vector>

#include "check/transform/flow.h"
#include "contract/model.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

/// The asset that each of the two passes checks.
struct StageAssets {
  contract::Asset before;
  contract::Asset after;
};

/// The names in a rule's columns or SQL.
transform::Names NamesInRule(const contract::Rule& rule, transform::Flow& flow);

/// Both keep the types and constraints. A row rule comes first unless its phase is post or it
/// reads a column that is not among `early`, the columns before the post steps.
StageAssets SplitAsset(const contract::Asset& asset, const std::vector<transform::Column>& early,
                       transform::Flow& flow);

/// Adds a field for each of `columns` that only a rule names. One that is `secret` gets a mask.
void AddRuleColumns(contract::Asset& asset, const std::vector<transform::Column>& columns,
                    const transform::Names& secret, transform::Flow& flow);

/// Adds a pass's results to those of the earlier ones. A rule that both ran counts all its rows.
void MergeResults(std::vector<RuleResult>& results, std::vector<RuleResult> more);

}  // namespace lakepact::pipeline
