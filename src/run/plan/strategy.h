#pragma once

// How rows go into a table, and whether that suits the table.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "run/plan/plan.h"

namespace lakepact::app {

/// `append`, `overwrite`, `merge` or `scd2`; nullopt if `name` is empty. Throws Error with
/// kUnsupported.
std::optional<contract::Strategy> ParseStrategy(std::string_view name);

std::string_view NameOf(contract::Strategy strategy);

/// What the contract declares, or else what follows from its key and from an operation column.
contract::Strategy DefaultStrategy(const contract::Asset& asset, bool has_operations);

/// The field with the custom property `ordersChanges`, or LakeLogic's `cdc_timestamp_field`; empty
/// if there is none. Throws Error with kInvalidArgument.
std::string DeclaredOrder(const contract::Asset& asset);

/// Throws Error with kSchemaMismatch if `strategy` is not for a table of this kind, and with
/// kInvalidArgument if it cannot apply an operation column.
void CheckStrategy(contract::Strategy strategy, const std::optional<table::Schema>& table,
                   const table::Location& location, bool has_operations);

/// Throws Error with kInvalidArgument unless `strategy` can apply an operation column.
void RequireMerge(contract::Strategy strategy);

/// Settles the strategy, the key, the order of changes and the filled columns of a plan that has
/// its asset, its mode and its target. Throws as `CheckStrategy` does.
void PlanStrategy(Plan& plan);

/// The partition columns that the target of a plan that writes has, or will get.
table::PartitionColumns PartitionsOfTarget(const Plan& plan);

}  // namespace lakepact::app
