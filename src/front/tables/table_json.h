#pragma once

// The JSON reports of the `table` commands, which the command line prints and Python parses.

#include <vector>

#include "front/tables/table_mask.h"
#include "front/tables/table_repair.h"
#include "front/tables/table_upkeep.h"
#include "front/tables/table_verify.h"
#include "front/tables/table_write.h"
#include "front/tables/warehouse_purge.h"
#include "support/base/json.h"

namespace lakepact::app {

/// The keys that every commit has, its counts, the keys of `details` if any, and the findings.
Json CommitJson(const CommitReport& report, const Diagnostics& findings,
                const Json* details = nullptr);

/// The keys that each of these commands adds to those of its commit.
Json DetailsOf(const WriteReport& report);
Json DetailsOf(const ExpireReport& report, bool dry_run);
Json DetailsOf(const MaskReport& report, bool dry_run);
Json DetailsOf(const PurgeReport& report, bool dry_run);
Json DetailsOf(const RepairReport& report, const Diagnostics& findings);

Json WarehousePurgeJson(const WarehousePurge& purge, bool dry_run, const Diagnostics& findings);
Json TagsJson(const TableRef& table, const std::vector<paimon::Tag>& tags);
Json VerifiedJson(const TableRef& table, const publish::Verified& result,
                  const Diagnostics& findings);

}  // namespace lakepact::app
