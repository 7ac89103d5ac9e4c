#pragma once

// How rows go into a table, and whether that suits the table.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/rules/changes.h"
#include "contract/model.h"
#include "lake/paimon/store.h"
#include "lake/paimon/table/table.h"
#include "run/pass/added_columns.h"
#include "run/plan/run.h"

namespace lakepact::app {

/// `append`, `overwrite`, `merge` or `scd2`; nullopt if `name` is empty. Throws Error with
/// kUnsupported.
std::optional<contract::Strategy> ParseStrategy(std::string_view name);

/// What the contract declares, or else what follows from its key and from an operation column.
contract::Strategy DefaultStrategy(const contract::Asset& asset, bool has_operations);

/// The field with the custom property `ordersChanges`, or LakeLogic's `cdc_timestamp_field`; empty
/// if there is none. Throws Error with kInvalidArgument.
std::string DeclaredOrder(const contract::Asset& asset);

/// By the flag, or else by the contract.
bool IsIncremental(const contract::Asset& asset, const RunRequest& run);

/// Of a table that need not exist.
paimon::Store StoreAt(FileSystem& fs, const table::Location& location);

/// The newest schema of the table, if it exists.
std::optional<paimon::TableSchema> FindTable(FileSystem& fs, const table::Location& location);

/// Throws Error with kSchemaMismatch if `strategy` is not for a table of this kind, and with
/// kInvalidArgument if it cannot apply an operation column.
void CheckStrategy(contract::Strategy strategy, const std::optional<paimon::TableSchema>& table,
                   const table::Location& location, bool has_operations);

/// What `run` and `check` do with the rows of an asset.
struct WritePlan {
  contract::Strategy strategy = contract::Strategy::kAppend;
  /// Empty unless the table is a key table, or is to become one.
  std::vector<std::string> primary_keys;
  rules::Changes changes;
  /// The column that the flag or the contract says orders changes.
  std::string order_by;
  /// The asset as the input must bring it: without the columns that are `filled`.
  contract::Asset input;
  pipeline::FilledColumns filled;
  /// For `run` alone.
  target::Destination target;
  target::Destination quarantine;
};

/// `run` is null for `check`, which looks at no table. Throws as `CheckStrategy` does.
WritePlan PlanWrite(FileSystem& fs, const contract::Contract& contract,
                    const contract::Asset& asset, std::string_view contract_file,
                    const CheckRequest& check, const RunRequest* run);

}  // namespace lakepact::app
