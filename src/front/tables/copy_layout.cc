#include "front/tables/copy_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>
#include "check/cast/stored_field.h"
#include "check/masking/field_notes.h"
#include "contract/masks.h"
#include "lake/paimon/buckets.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/table/options.h"
#include "lake/paimon/table/partition_columns.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/rows/change_order.h"
#include "lake/rows/columns.h"
#include "lake/views/iceberg/stored_options.h"
#include "schemas/paimon/list_option.h"
#include "support/base/ids.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

std::vector<std::string> ChooseColumnsOfCopy(const std::vector<std::string>& original,
                                             const std::vector<std::string>& given, bool none,
                                             std::string_view flags) {
  if (none && !given.empty()) {
    throw Error(codes::kInvalidArgument, fmt::format("give only one of {}", flags));
  }
  return none || !given.empty() ? SplitNames(given) : original;
}

void ChoosePartitions(const CopyRequest& request, paimon::TableSchema& schema) {
  if (!request.no_partitions && request.layout.partition_by.empty()) return;
  table::SetPartitions(ChooseColumnsOfCopy({}, request.layout.partition_by, request.no_partitions,
                                           "--partition-by and --no-partitions"),
                       schema);
  // Only Java's default spells a zoned timestamp in the same way everywhere.
  if (std::ranges::contains(TypesOf(paimon::PartitionFields(schema)), TypeRoot::kTimestampLtz,
                            &DataType::root)) {
    schema.options.erase("partition.legacy-name");
  }
}

void ChooseKeys(const CopyRequest& request, paimon::TableSchema& schema) {
  const std::vector<std::string> key =
      ChooseColumnsOfCopy(schema.primary_keys, request.layout.primary_key, request.no_primary_key,
                          "--primary-key and --no-primary-key");
  if (key != schema.primary_keys && schema.options.contains(table::kHistoryOption)) {
    throw Error(codes::kInvalidArgument,
                "the key of an scd2 table cannot change, since its versions are counted by it",
                "load the source into a new table under a contract with the other key");
  }
  schema.primary_keys = key;
  ChoosePartitions(request, schema);
  table::ColumnIndexes(table::WithoutDerived(schema.fields, paimon::PartitionColumnsOf(schema)),
                       key, "key column");
  for (const int column : table::ColumnIndexes(schema.fields, key, "key column")) {
    schema.fields[column].type.nullable = false;
  }
  if (key.empty() && (request.deduplicate || !request.order_by.empty())) {
    throw Error(codes::kInvalidArgument, "--deduplicate and --order-by need a primary key",
                "name its columns with --primary-key");
  }
}

void LeaveUnfitOptions(const paimon::TableSchema& schema, paimon::Options& options) {
  const auto erase = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) options.erase(key);
  };
  if (schema.primary_keys.empty()) {
    erase({"bucket", "bucket-key", "ignore-delete", "sequence.field.sort-order",
           table::kSequenceField, table::kOrderBy, table::kOpColumn});
    options.erase(std::string(publish::kFreshnessKey));
  } else if (paimon::IsCrossPartition(schema.primary_keys, schema.partition_keys)) {
    erase({"bucket", "bucket-key", "ignore-delete"});
    if (options.contains(table::kSequenceField)) {
      options[table::kOrderBy] = fmt::format("{}", fmt::join(table::OrderColumns(options), ","));
      options.erase(table::kSequenceField);
    }
  }
  const auto can_be_hashed = [&](const std::string& column) {
    return std::ranges::contains(schema.primary_keys, column) &&
           !std::ranges::contains(schema.partition_keys, column);
  };
  if (!std::ranges::all_of(paimon::ListOption(options, "bucket-key"), can_be_hashed)) {
    erase({"bucket-key"});
  }
}

// As in a new table, Paimon's own option is used where it can be.
void SetOrderOfCopy(const paimon::TableSchema& schema, const std::string& column,
                    paimon::Options& options) {
  const int index = table::ColumnIndexes(schema.fields, {column}, "ordering column").front();
  const bool is_native = !IsText(schema.fields[index].type) &&
                         !paimon::IsCrossPartition(schema.primary_keys, schema.partition_keys);
  for (const char* key : {table::kSequenceField, table::kOrderBy, "sequence.field.sort-order"}) {
    options.erase(key);
  }
  options[is_native ? table::kSequenceField : table::kOrderBy] = column;
}

void AddGivenOptions(const paimon::Options& given, paimon::Options& options,
                     Diagnostics& findings) {
  for (const auto& [key, value] : publish::ToUserOptions(given, /*has_primary_key=*/false)) {
    if (key.starts_with(table::kNotePrefix) || key.starts_with(paimon::kMaskingOption) ||
        key == paimon::kHoldOption || key == table::CheckOption(table::Secret::kSalt) ||
        key == table::CheckOption(table::Secret::kKey)) {
      throw Error(codes::kInvalidArgument, fmt::format("only lakepact sets the option {}", key),
                  "change a mask or the key with: lakepact table mask");
    }
    options[key] = value;
  }
  // For its errors and warnings.
  table::NewTableOptions(given, findings);
}

// Under most masks, equal values do not stay equal, or different ones do not stay different.
void RefuseMaskedKeys(const paimon::TableSchema& schema) {
  const table::StoredMasks masks = table::MasksOf(schema);
  contract::Asset asset{
      .fields = {std::from_range, std::views::transform(schema.fields, cast::CastField)},
      .primary_key = schema.primary_keys};
  asset.partition_by.append_range(paimon::PartitionColumnsOf(schema) |
                                  std::views::transform(&table::PartitionColumn::source));
  pipeline::AddMasks(asset.fields, masks);
  const std::vector<contract::MaskConflict> conflicts = contract::FindMaskConflicts(asset);
  if (!conflicts.empty()) {
    throw Error(codes::kMaskConflict, conflicts.front().finding.message, "choose another column");
  }
  for (const std::string& column : table::OrderColumns(schema.options)) {
    if (!masks.contains(column)) continue;
    throw Error(codes::kMaskConflict,
                fmt::format("\"{}\" is masked, so it cannot order changes", column),
                "choose another column");
  }
}

}  // namespace

paimon::TableSchema SchemaOfCopy(const paimon::TableSchema& original) {
  paimon::TableSchema schema = original;
  ++schema.id;
  schema.time_millis = std::max(NowMillis(), original.time_millis.value_or(0));
  // These name the original, its folder and its entry in a catalog.
  for (const char* key :
       {paimon::kRenamedFromOption, "path", "metadata.iceberg.table", "lakepact.iceberg.table"}) {
    schema.options.erase(key);
  }
  paimon::AddUpkeepDefaults(schema.options);
  return schema;
}

paimon::TableSchema SchemaOfCopy(const paimon::TableSchema& original, const CopyRequest& request,
                                 Diagnostics& findings) {
  paimon::TableSchema schema = SchemaOfCopy(original);
  ChooseKeys(request, schema);
  if (schema.primary_keys == original.primary_keys &&
      schema.partition_keys == original.partition_keys && request.order_by.empty() &&
      request.layout.options.empty()) {
    return schema;
  }
  paimon::Options options = publish::ToUserOptions(schema.options, !original.primary_keys.empty());
  LeaveUnfitOptions(schema, options);
  if (!request.order_by.empty()) SetOrderOfCopy(schema, request.order_by, options);
  AddGivenOptions(request.layout.options, options, findings);
  schema.options = publish::ToStoredOptions(options, !schema.primary_keys.empty());
  RefuseMaskedKeys(schema);
  return schema;
}

bool HasSameLayout(paimon::TableSchema a, const paimon::TableSchema& b) {
  a.time_millis = b.time_millis;
  return paimon::SerializeSchema(a) == paimon::SerializeSchema(b);
}

}  // namespace lakepact::app
