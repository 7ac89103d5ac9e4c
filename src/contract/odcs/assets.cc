#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/odcs/odcs.h"
#include "contract/partitions.h"

namespace lakepact::contract::odcs {
namespace {

constexpr std::string_view kEnforcedAssetKeys[] = {"name",    "physicalName",  "properties",
                                                   "quality", "relationships", "customProperties"};
// Those that have a member in the model come first.
constexpr std::string_view kDescriptiveAssetKeys[] = {"id",
                                                      "description",
                                                      "carried",
                                                      "logicalType",
                                                      "physicalType",
                                                      "businessName",
                                                      "tags",
                                                      "authoritativeDefinitions",
                                                      "dataGranularityDescription",
                                                      "synonyms",
                                                      "deprecated",
                                                      "context"};
constexpr Names kModelledAssetKeys = Names(kDescriptiveAssetKeys).first(3);
constexpr std::string_view kKeysOfProperties[] = {
    "primaryKey", "partitioned", "required", "unique", "classification", "pii", "masking"};

// The fields that set `flag`, by `position`. Those without one follow in the contract's order.
std::vector<Field*> Ordered(const Node& node, Asset& asset, std::string_view flag,
                            std::string_view position, Reader& reader) {
  std::vector<std::pair<int64_t, Field*>> ranked;
  auto next = asset.fields.begin();
  for (const Node& property : node["properties"].items()) {
    if (!property.is_mapping()) continue;
    Field& field = *next++;
    const int64_t rank = reader.Integer(property[position], -1).value_or(-1);
    if (reader.Flag(property[flag])) {
      ranked.emplace_back(rank < 0 ? INT64_MAX : rank, &field);
    } else if (rank > 0 && !property[flag].has_value()) {
      reader.Warn(property[position], codes::kNotApplicable,
                  fmt::format("\"{}\" has no effect by itself", position),
                  fmt::format("add \"{}: true\"", flag));
    }
  }
  std::ranges::sort(ranked);
  std::vector<Field*> fields;
  fields.reserve(ranked.size());
  for (const auto& [rank, field] : ranked) fields.push_back(field);
  return fields;
}

void ReadPartitionPeriods(const Node& node, Asset& asset, Reader& reader) {
  auto next = asset.fields.begin();
  for (const Node& property : node["properties"].items()) {
    if (!property.is_mapping()) continue;
    const Field& field = *next++;
    const Node& given = property["partitionPeriod"];
    const std::optional<size_t> period = reader.Choice(given, table::kPeriodNames, "a period");
    if (!period) continue;
    if (std::ranges::contains(asset.partition_by, field.stored_name())) {
      SetPartitionPeriod(field, static_cast<table::Period>(*period), given, asset, reader);
    } else {
      reader.Fail(given, codes::kNotApplicable, "only a partition column has a partitionPeriod",
                  "add \"partitioned: true\"");
    }
  }
}

}  // namespace

Asset ReadAsset(const Node& node, Context& context) {
  context.CheckKeys(node, {.enforced = kEnforcedAssetKeys,
                           .descriptive = kDescriptiveAssetKeys,
                           .misplaced = kKeysOfProperties,
                           .misplaced_hint = "set it on each property that it is meant for"});
  Asset asset{.id = context.Text(node["id"]),
              .name = context.Text(context.Require(node, "name")),
              .physical_name = context.Text(node["physicalName"]),
              .description = context.Text(node["description"]),
              .fields = ReadProperties(node, context, /*top_level=*/true),
              .custom_properties = ReadCustomProperties(node, context),
              .carried = Carry(node, kEnforcedAssetKeys, kModelledAssetKeys),
              .origin = node.origin()};
  asset.text_format =
      ReadTextFormat(TakeSettings(asset.custom_properties, TextFormatKeys(), context), context);
  for (Field* field : Ordered(node, asset, "primaryKey", "primaryKeyPosition", context)) {
    field->required = true;
    field->nullable = false;
    asset.primary_key.push_back(field->stored_name());
  }
  for (const Field* field : Ordered(node, asset, "partitioned", "partitionKeyPosition", context)) {
    asset.partition_by.push_back(field->stored_name());
  }
  ReadPartitionPeriods(node, asset, context);
  ReadAssetLabels(node, context.glossary, asset);
  ReadAssetRules(node, asset, context);
  return asset;
}

bool CarriesAssetKey(std::string_view key) {
  return std::ranges::contains(Names(kDescriptiveAssetKeys).subspan(kModelledAssetKeys.size()),
                               key);
}

}  // namespace lakepact::contract::odcs
