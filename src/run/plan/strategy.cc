#include "run/plan/strategy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <utility>

#include "contract/odcs/odcs.h"
#include "contract/partitions.h"
#include "contract/storage_type.h"
#include "run/pass/schema_policy.h"
#include "run/plan/filled_columns.h"
#include "schemas/table/table_ref.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

using contract::Strategy;

// In the order of `Strategy`.
constexpr std::array<std::string_view, 4> kStrategies = {"append", "overwrite", "merge", "scd2"};

constexpr std::array<std::string_view, 1> kOrderMark = {"ordersChanges"};

void RefuseNearMiss(const contract::Field& field) {
  for (const contract::CustomProperty& property : field.custom_properties) {
    std::string hint = SuggestClosest(property.name, kOrderMark);
    if (hint.empty() || property.name == kOrderMark[0]) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("the custom property {} of \"{}\" would have no effect", property.name,
                            field.name),
                std::move(hint));
  }
}

void ReadChangeSettings(Plan& plan) {
  const CheckRequest& check = plan.request.check;
  plan.changes.op_column = check.op_column;
  if (const auto& source = plan.asset.execution.source) {
    if (check.op_column.empty()) plan.changes.op_column = source->cdc_op_field;
    plan.changes.delete_values = source->cdc_delete_values;
  }
  plan.order_by = check.order_by.empty() ? DeclaredOrder(plan.asset) : check.order_by;
}

// A step that keeps the latest row of each key says what orders the changes, across runs too.
std::string OrderOfDeduplication(const contract::Asset& asset, const CheckRequest& check,
                                 bool is_increment) {
  for (const contract::Transformation& step : asset.execution.transformations) {
    const auto* const latest = std::get_if<contract::step::Deduplicate>(&step.operation);
    if (latest == nullptr || latest->sort_by.empty() ||
        !std::ranges::is_permutation(latest->key, asset.primary_key))
      continue;
    const std::string& name = latest->sort_by.front();
    const auto field = std::ranges::find(asset.fields, name, &contract::Field::stored_name);
    if (latest->descending && latest->sort_by.size() == 1 && field != asset.fields.end() &&
        field->mask == contract::Mask::kNone && !check.masks.contains(name) &&
        field->type.children.empty())
      return name;
    if (!is_increment) continue;
    throw Error(At(
        step.origin,
        {.code = codes::kChangeOrder,
         .message = "deduplicate orders the rows of a key within one run, but an incremental merge "
                    "would let those of a later run win",
         .hint = fmt::format(
             "store the columns that it sorts by, unmasked, and give the table the option "
             "lakepact.order-by={}{}",
             fmt::join(latest->sort_by, ","),
             latest->descending ? "" : " with sequence.field.sort-order=descending")}));
  }
  return "";
}

void RequireOrderColumns(const contract::Asset& asset, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::contains(asset.fields, name, &contract::Field::stored_name)) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("\"{}\" orders the rows of a key, but is not a column of \"{}\"", name,
                            asset.name),
                "declare it in the contract");
  }
}

void ChooseOrderColumns(sink::OrderColumns stored, Plan& plan) {
  const contract::Asset& asset = plan.asset;
  std::vector<std::string>& columns = plan.changes.order_columns = std::move(stored.all);
  if (!plan.order_by.empty()) {
    // The contract may be renaming the column, which the table finds out when it evolves.
    std::erase_if(columns, [&](const std::string& name) {
      return name == plan.order_by ||
             !std::ranges::contains(asset.fields, name, &contract::Field::stored_name);
    });
    columns.push_back(plan.order_by);
  }
  plan.changes.spelled_columns = columns;
  for (const std::string& name : stored.native) std::erase(plan.changes.spelled_columns, name);
}

// A new table gets a key from a merge, and from an overwrite whose contract merges.
bool HasKey(const Plan& plan, const std::optional<table::Schema>& table) {
  if (table) return !table->primary_keys.empty();
  const bool declares_merge = plan.asset.execution.materialization.strategy == Strategy::kMerge;
  return plan.strategy == Strategy::kMerge ||
         (plan.strategy == Strategy::kOverwrite && declares_merge);
}

void FitToTarget(const std::optional<table::Schema>& table, Plan& plan) {
  const bool has_operations = !plan.changes.op_column.empty();
  CheckStrategy(plan.strategy, table, plan.target.table, has_operations);
  const bool replays = plan.mode == LoadMode::kReplay;
  // Replayed rows complete a load, so they must not replace it.
  if (replays && plan.strategy == Strategy::kOverwrite) {
    if (!plan.request.strategy.empty()) {
      throw Error(codes::kInvalidArgument, "a replay cannot overwrite", "leave out --strategy");
    }
    plan.strategy = HasKey(plan, table) ? Strategy::kMerge : Strategy::kAppend;
  }
  const bool merges = plan.strategy == Strategy::kMerge;
  plan.writes_by_key = plan.strategy >= Strategy::kMerge || (table && !table->primary_keys.empty());
  plan.replaces_all = plan.strategy == Strategy::kOverwrite &&
                      (table ? table->partition_keys : plan.asset.partition_by).empty();
  plan.changes.one_by_one = plan.writes_by_key && plan.mode != LoadMode::kFull;
  plan.changes.is_increment = merges && plan.mode == LoadMode::kIncremental;
  if (merges && !has_operations && !replays) {
    plan.changes.earlier_op_column = plan.stored->memory().op_column;
  }
}

void PlanKey(const std::optional<table::Schema>& table, Plan& plan) {
  const contract::Asset& asset = plan.asset;
  const bool has_operations = !plan.changes.op_column.empty();
  if (asset.primary_key.empty()) {
    if (!plan.writes && !has_operations) return;
    throw Error(codes::kInvalidArgument,
                table ? fmt::format("\"{}\" has no primary key, but its table has ({})", asset.name,
                                    fmt::join(table->primary_keys, ", "))
                      : fmt::format("a merge needs a primary key, and \"{}\" has none", asset.name),
                "mark the key's columns with primaryKey: true");
  }
  plan.primary_keys = asset.primary_key;
  sink::OrderColumns order;
  if (plan.writes) {
    order = plan.stored->OrderUnder({.partition_keys = table::NamesOf(PartitionsOfTarget(plan)),
                                     .options = plan.request.options,
                                     .primary_keys = asset.primary_key});
  }
  // A table applies its own order, while files only remember theirs for the run to apply.
  if (!plan.target.is_table() && !order.all.empty()) {
    const std::string known = std::exchange(order, {}).all.front();
    const bool is_gone = plan.replaces_all &&
                         !std::ranges::contains(asset.fields, known, &contract::Field::stored_name);
    if (plan.order_by.empty() && !is_gone) plan.order_by = known;
  }
  if (plan.order_by.empty() && order.all.empty()) {
    plan.order_by = OrderOfDeduplication(asset, plan.request.check, plan.changes.is_increment);
  }
  ChooseOrderColumns(std::move(order), plan);
  RequireOrderColumns(asset, plan.changes.order_columns);
  plan.changes.has_winner = has_operations || !plan.changes.order_columns.empty() ||
                            asset.execution.materialization.merge_dedup_guard;
}

}  // namespace

std::string DeclaredOrder(const contract::Asset& asset) {
  std::string name = asset.execution.source ? asset.execution.source->cdc_timestamp_field : "";
  for (const contract::Field& field : asset.fields) {
    RefuseNearMiss(field);
    const Node mark = contract::odcs::FindCustom(field.custom_properties, kOrderMark[0]);
    if (!mark.has_value() || EqualsIgnoreAsciiCase(mark.text(), "false")) continue;
    if (!EqualsIgnoreAsciiCase(mark.text(), "true")) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("ordersChanges of \"{}\" is neither true nor false", field.name),
                  "give it the value true");
    }
    if (!name.empty() && name != field.stored_name()) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("both \"{}\" and \"{}\" order changes", name, field.stored_name()),
                  "mark one of them; the table option lakepact.order-by takes a list");
    }
    name = field.stored_name();
  }
  return name;
}

Strategy DefaultStrategy(const contract::Asset& asset, bool has_operations) {
  const bool merges = has_operations || (!asset.primary_key.empty() && !asset.execution.native);
  return asset.execution.materialization.strategy.value_or(merges ? Strategy::kMerge
                                                                  : Strategy::kAppend);
}

std::optional<Strategy> ParseStrategy(std::string_view name) {
  if (name.empty()) return std::nullopt;
  const auto* const found = std::ranges::find(kStrategies, name);
  if (found != kStrategies.end()) return static_cast<Strategy>(found - kStrategies.begin());
  throw Error(codes::kUnsupported, fmt::format("the strategy \"{}\" is not supported", name),
              SuggestOneOf(name, kStrategies));
}

std::string_view NameOf(Strategy strategy) { return kStrategies.at(std::to_underlying(strategy)); }

void CheckStrategy(Strategy strategy, const std::optional<table::Schema>& table,
                   const table::Location& location, bool has_operations) {
  if (has_operations) RequireMerge(strategy);
  if (!table) return;
  if (strategy >= Strategy::kMerge && table->primary_keys.empty()) {
    throw Error(codes::kSchemaMismatch,
                fmt::format("cannot merge into {}, which is an append table and has no primary key",
                            FullName(location)),
                "pass --strategy append or --strategy overwrite, or merge into a new table");
  }
  if (strategy == Strategy::kAppend && !table->primary_keys.empty()) {
    throw Error(codes::kSchemaMismatch,
                fmt::format("cannot append to {}, which has the primary key ({})",
                            FullName(location), fmt::join(table->primary_keys, ", ")),
                "pass --strategy merge, which replaces the row of a key that is there already");
  }
}

table::PartitionColumns PartitionsOfTarget(const Plan& plan) {
  contract::Asset asset = plan.asset;
  pipeline::ApplyCastToString(asset);
  table::Definition definition{.partition_keys = contract::PartitionTerms(asset)};
  // Only the types of dates and timestamps matter, and the others may not be complete yet.
  for (const contract::Field& field : asset.fields) {
    definition.fields.push_back(contract::IsTemporal(field.type)
                                    ? contract::ToStoredField(field)
                                    : DataField{.name = field.stored_name()});
  }
  return plan.stored->PartitionsUnder(definition);
}

void RequireMerge(Strategy strategy) {
  if (strategy == Strategy::kMerge) return;
  throw Error(codes::kInvalidArgument, "only a merge can apply an operation column",
              "pass --strategy merge");
}

void PlanStrategy(Plan& plan) {
  ReadChangeSettings(plan);
  plan.strategy = ParseStrategy(plan.request.strategy)
                      .value_or(DefaultStrategy(plan.asset, !plan.changes.op_column.empty()));
  const std::optional<table::Schema> table =
      plan.writes ? plan.stored->memory().table : std::nullopt;
  if (plan.writes) FitToTarget(table, plan);
  PlanFilledColumns(plan);
  if (plan.strategy == Strategy::kScd2) {
    plan.order_by.clear();
  } else if (HasKey(plan, table)) {
    PlanKey(table, plan);
  }
}

}  // namespace lakepact::app
