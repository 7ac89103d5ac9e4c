#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <utility>

#include "contract/lakelogic/parts.h"
#include "contract/partitions.h"
#include "contract/physical_type.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::contract::lakelogic {
namespace {

// Names that must each be a field, once.
std::vector<std::string> ReadFieldNames(const Node& node, const Asset& asset, Context& context) {
  std::vector<std::string_view> fields;
  fields.reserve(asset.fields.size());
  for (const Field& field : asset.fields) fields.push_back(field.stored_name());
  std::vector<std::string> names;
  context.Columns(node);
  for (const Node& item : node.is_scalar() ? std::span(&node, 1) : node.items()) {
    if (!item.is_scalar()) continue;
    if (std::ranges::contains(names, item.text())) {
      context.Fail(item, codes::kDuplicateName, fmt::format("\"{}\" is listed twice", item.text()),
                   "remove one");
    } else if (std::ranges::contains(fields, item.text())) {
      names.push_back(item.text());
    } else {
      const std::string hint = SuggestClosest(item.text(), fields);
      context.Fail(item, codes::kUnknownProperty,
                   fmt::format("there is no field \"{}\"", item.text()),
                   hint.empty() ? "declare it under model.fields" : hint);
    }
  }
  return names;
}

// Each entry is a field, or a period of one, such as `month(placed_at)`.
void ReadPartitions(const Node& node, Asset& asset, Context& context) {
  context.Columns(node);
  std::vector<Node> names;
  for (const Node& item : node.is_scalar() ? std::span(&node, 1) : node.items()) {
    if (!item.is_scalar()) continue;
    const table::PartitionTerm term =
        std::ranges::contains(asset.fields, item.text(), &Field::stored_name)
            ? table::PartitionTerm{.column = item.text()}
            : table::PartitionTerm::Parse(item.text());
    names.push_back(Node::Scalar(Node::Kind::kString, term.column, item.origin()));
    const auto field = std::ranges::find(asset.fields, term.column, &Field::stored_name);
    if (term.period && field != asset.fields.end()) {
      SetPartitionPeriod(*field, *term.period, item, asset, context);
    }
  }
  asset.partition_by =
      ReadFieldNames(Node::Sequence(std::move(names), node.origin()), asset, context);
}

void ReadPrimaryKey(const Node& block, Asset& asset, Context& context) {
  const Node& settings = block["materialization"];
  std::vector<std::string> key;
  for (const Node& node : {block["primary_key"], settings["primary_key"], settings["merge_keys"]}) {
    const std::vector<std::string> names = ReadFieldNames(node, asset, context);
    if (key.empty()) key = names;
    if (names.empty() || std::ranges::is_permutation(names, key)) continue;
    context.Fail(node, codes::kInvalidValue,
                 fmt::format("the key ({}) differs from the primary key ({})",
                             fmt::join(names, ", "), fmt::join(key, ", ")),
                 "primary_key and merge_keys are one setting, so keep one of them");
  }
  if (!key.empty()) asset.primary_key = std::move(key);
  for (Field& field : asset.fields) {
    if (!std::ranges::contains(asset.primary_key, field.stored_name())) continue;
    field.required = true;
    field.nullable = false;
    SettleKeyType(field.physical_type, field.type);
  }
}

Scd2 ReadScd2(const Node& node, Context& context) {
  Scd2 scd2;
  context.Open(node,
               "track_columns timestamp_field change_date_field surrogate_key "
               "surrogate_key_strategy effective_from_field effective_to_field current_flag_field "
               "version_column change_reason_column effective_from_default start_date_default "
               "default_effective_from effective_to_default end_date_default merge_dedup_guard "
               "unknown_member");
  const auto take = [&](std::string_view keys, std::string& text) {
    // An explicit null switches a column off, as an empty name does.
    for (const std::string_view key : Split(keys, ' ')) {
      if (node[key].kind() == Node::Kind::kNull) text.clear();
    }
    text = context.TextOr(Any(node, keys), text);
  };
  scd2.track_columns = context.Columns(node["track_columns"]);
  scd2.random_surrogate_key =
      context.Word(node["surrogate_key_strategy"], "hash uuid", "a kind of surrogate key") == 1;
  take("timestamp_field change_date_field", scd2.timestamp_field);
  take("surrogate_key", scd2.surrogate_key);
  take("effective_from_field", scd2.effective_from_field);
  take("effective_to_field", scd2.effective_to_field);
  take("current_flag_field", scd2.current_flag_field);
  take("version_column", scd2.version_column);
  take("change_reason_column", scd2.change_reason_column);
  take("start_date_default effective_from_default", scd2.effective_from_default);
  take("end_date_default effective_to_default", scd2.effective_to_default);
  return scd2;
}

std::optional<UnknownMember> ReadUnknownMember(const Node& node, Context& context) {
  if (!context.Open(node, "enabled surrogate_key_value default_values")) return std::nullopt;
  if (context.Bool(node["enabled"]) == false) return std::nullopt;
  return UnknownMember{.surrogate_key = context.TextOr(node["surrogate_key_value"], "-1"),
                       .values = context.ValuePairs(node["default_values"])};
}

void ReadMaterialization(const Node& node, Asset& asset, Context& context) {
  static constexpr std::string_view kFeatures =
      "scd1 fact deletion secondary_targets dlt_destination";
  context.Open(node,
               fmt::format("strategy format target_path location partition_by primary_key "
                           "merge_keys scd2 merge_dedup_guard soft_delete_column unknown_member {}",
                           kFeatures),
               "cluster_by reprocess_policy reprocess_date_column table_properties compaction "
               "soft_delete_value soft_delete_time_column soft_delete_reason_column "
               "dlt_credentials dlt_dataset_name");
  const Node& scd2 = node["scd2"];
  Materialization& settings = asset.execution.materialization;
  settings = {.target = ReadPlace(Any(node, "target_path location"), node["format"],
                                  /*may_be_table=*/node["target_path"].has_value(), context),
              .cluster_by = context.Columns(node["cluster_by"]),
              .merge_dedup_guard =
                  context.Flag(Either(node["merge_dedup_guard"], scd2["merge_dedup_guard"])),
              .soft_delete_column = context.Text(node["soft_delete_column"]),
              .soft_delete_value = context.Value(node["soft_delete_value"]),
              .soft_delete_time_column = context.Text(node["soft_delete_time_column"]),
              .soft_delete_reason_column = context.Text(node["soft_delete_reason_column"]),
              .reprocess_policy = context.Text(node["reprocess_policy"]),
              .reprocess_date_column = context.Text(node["reprocess_date_column"]),
              .table_properties = context.TextPairs(node["table_properties"]),
              .scd2 = ReadScd2(scd2, context),
              .unknown_member = ReadUnknownMember(
                  Either(scd2["unknown_member"], node["unknown_member"]), context),
              .origin = Either(node["strategy"], node).origin()};
  if (node["strategy"].has_value() || asset.execution.native) {
    settings.strategy = static_cast<Strategy>(
        context.Word(node["strategy"], "append overwrite merge scd2", "a strategy"));
  }
  if (settings.strategy >= Strategy::kMerge && asset.primary_key.empty()) {
    context.Fail(node["strategy"], codes::kMissingKey,
                 fmt::format("the strategy \"{}\" needs a key", node["strategy"].text()),
                 "add \"primary_key:\" with the columns that identify a row");
  }
  if (node["partition_by"].has_value()) {
    ReadPartitions(node["partition_by"], asset, context);
  }
  NoteFeatures(node, "materialization.", kFeatures, asset.execution);
}

// A shorthand for the settings of `materialization`, which win.
void ReadSoftDeletes(const Node& node, Materialization& settings, Context& context) {
  if (!context.Open(node, "enabled flag_field timestamp_field reason_field") ||
      !context.Flag(node["enabled"]))
    return;
  const auto take = [&](std::string_view key, std::string_view fallback, std::string& column) {
    if (column.empty()) column = context.TextOr(node[key], fallback);
  };
  take("flag_field", "_lakelogic_is_deleted", settings.soft_delete_column);
  take("timestamp_field", "_lakelogic_deleted_at", settings.soft_delete_time_column);
  take("reason_field", "_lakelogic_delete_reason", settings.soft_delete_reason_column);
}

// A run takes these from `Execution::declared`.
void CheckLineage(const Node& node, Context& context) {
  static constexpr std::string_view kFlags =
      "capture_source_path capture_timestamp capture_run_id capture_contract_name capture_domain "
      "capture_system capture_created_at capture_created_by";
  static constexpr std::string_view kTexts =
      "source_column_name timestamp_column_name run_id_column_name contract_name_column_name "
      "domain_column_name system_column_name created_at_column_name created_by_column_name "
      "created_by_override";
  if (!node.is_mapping()) return;
  context.Open(node, fmt::format("enabled preserve_upstream {} {}", kFlags, kTexts),
               "upstream_prefix run_id_source");
  for (const std::string_view key : Split(kFlags, ' ')) context.Flag(node[key]);
  for (const std::string_view key : Split(kTexts, ' ')) context.Text(node[key]);
}

QuarantineSettings ReadQuarantine(const Node& node, Context& context) {
  context.Open(node,
               "enabled target table location format write_mode include_error_reason "
               "fail_on_quarantine",
               "notifications notifications_enabled strict_notifications");
  return {.enabled = context.Bool(node["enabled"]).value_or(true),
          .place = node["table"].has_value()
                       ? ReadTableName(node["table"], node["format"], context)
                       : ReadPlace(Any(node, "target location"), node["format"],
                                   /*may_be_table=*/node["target"].has_value(), context),
          .overwrite = context.Word(node["write_mode"], "append overwrite", "a write mode") == 1,
          .include_error_reason = context.Bool(node["include_error_reason"]).value_or(true),
          .fail_on_quarantine = context.Flag(node["fail_on_quarantine"]),
          .origin = node.origin()};
}

// A bare number is in hours.
std::optional<int64_t> ReadSeconds(const Node& node, Context& context) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {{"s sec second seconds", 1},
                                                                   {"m min minute minutes", 60},
                                                                   {" h hour hours", 3600},
                                                                   {"d day days", 86400},
                                                                   {"w week weeks", 604800}};
  static constexpr double kLongest = 1e12;
  const std::string text = context.Text(node);
  if (!node.is_scalar()) return std::nullopt;
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const Literal number{text.substr(0, digits)};
  for (const auto& [names, seconds] : kUnits) {
    if (!FindName(Trim(std::string_view(text).substr(digits)), Split(names, ' '))) continue;
    const double length = Approximate(number) * seconds;
    if (IsDecimalNumber(number.text) && length < kLongest) return std::llround(length);
  }
  context.WrongKind(node, "a length of time", "write a number and a unit, such as 30m, 6h or 2d");
  return std::nullopt;
}

// Above 1, it is a percentage.
std::optional<double> ReadShare(const Node& node, Context& context) {
  if (!node.has_value()) return std::nullopt;
  Literal number{node.text()};
  const bool percent = number.text.ends_with('%');
  if (percent) number.text.pop_back();
  const double value = Approximate(number);
  if (IsDecimalNumber(number.text) && value >= 0 && value <= 100) {
    return percent || value > 1 ? value / 100 : value;
  }
  context.WrongKind(node, "a share", "write it like 0.99 or 99.9");
  return std::nullopt;
}

// An objective is its threshold, or a mapping that holds it.
Node ThresholdOf(const Node& objective, Context& context) {
  if (!objective.is_mapping()) return objective;
  context.Open(objective, "threshold field", "description");
  return objective["threshold"];
}

void ReadServiceLevels(const Node& node, Asset& asset, Context& context) {
  static constexpr std::string_view kLevels = "freshness availability row_count completeness";
  if (!context.Open(node, kLevels)) return;
  const Node& rows = node["row_count"];
  context.Open(rows, "min_rows max_rows", "check_field skip_reprocess_days description");
  asset.execution.service_levels = {
      .freshness_seconds = ReadSeconds(ThresholdOf(node["freshness"], context), context),
      .freshness_field = context.Text(node["freshness"]["field"]),
      .availability = ReadShare(ThresholdOf(node["availability"], context), context),
      .availability_field = context.Text(node["availability"]["field"]),
      .min_rows = context.Integer(rows["min_rows"]),
      .max_rows = context.Integer(rows["max_rows"])};
  for (const std::string_view level : Split(kLevels, ' ')) {
    if (!node[level].has_value()) continue;
    asset.rules.push_back(
        UncheckedRule(node[level], fmt::format("sla:{}", level), "service levels are not checked"));
  }
}

}  // namespace

void ReadOutputs(const Node& block, Asset& asset, Context& context) {
  ReadPrimaryKey(block, asset, context);
  asset.execution.natural_key = context.Columns(block["natural_key"]);
  ReadMaterialization(block["materialization"], asset, context);
  ReadSoftDeletes(block["soft_deletes"], asset.execution.materialization, context);
  CheckLineage(block["lineage"], context);
  asset.execution.quarantine = ReadQuarantine(block["quarantine"], context);
  ReadServiceLevels(block["service_levels"], asset, context);
}

}  // namespace lakepact::contract::lakelogic
