#include "front/lsp/language/sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <string>

#include "contract/epoch.h"
#include "contract/masks.h"
#include "contract/rounding.h"
#include "formats/format.h"
#include "schemas/table/periods.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

// Some keys of one or more sections; `!` marks a required one. A test offers each key and each
// choice to the readers.
struct Row {
  std::string_view sections;
  std::string_view names;
  Expected value;
};

constexpr Expected One(std::string_view section) { return {.section = section}; }
constexpr Expected Many(std::string_view section) { return {.section = section, .list = true}; }
constexpr Expected OneOf(std::string_view words) { return {.choices = words}; }
constexpr Expected Naming(Referent referent) { return {.referent = referent}; }
constexpr Expected NamingSome(Referent referent) {
  return {.list = true, .lone = true, .referent = referent};
}

constexpr Expected kFlag{.boolean = true};
constexpr Expected kList{.list = true};
constexpr Expected kType = OneOf(kTypeChoices);
constexpr Expected kExpectedColumn = Naming(Referent::kStoredColumn);
constexpr Expected kColumns = NamingSome(Referent::kStoredColumn);
constexpr Expected kExpectedLink = Naming(Referent::kLink);

constexpr std::string_view kRules =
    "row_rule dataset_rule not_null accepted_values regex_match range referential_integrity "
    "lifecycle_window unique null_ratio row_count_between";

// A key that is named like a section holds that section.
constexpr Expected kItsSection = One("=");

constexpr Row kRows[] = {
    {"arguments", "validValues missingValues", kList},
    {"arguments", "pattern"},
    {"arguments", "properties", {.list = true, .referent = Referent::kColumn}},

    {"lakelogic", "version! dataset description status"},
    {"lakelogic",
     "model! info source server quality quarantine materialization schema_policy service_levels "
     "lineage soft_deletes",
     kItsSection},
    {"lakelogic", "primary_key natural_key", kColumns},
    {"lakelogic", "links", Many("link")},
    {"lakelogic", "transformations", Many("step")},
    {"lakelogic", "tier", OneOf("bronze silver gold reference")},
    {"lakelogic", "metadata lakepact.labels", One("free")},
    {"lakelogic", "tags", kList},
    {"info",
     "title table_name version description owner contact status classification domain system "
     "data_product"},
    {"info", "target_layer", OneOf("bronze silver gold reference")},
    {"model", "fields!", Many("field")},
    {"model", "grain"},
    {"field",
     "name! description classification masking masking_format min max max_length rounding format"},
    {"field", "type!", kType},
    {"field", "required nullable pii phi sensitive already_masked", kFlag},
    {"field", "accepted_values", kList},
    {"field", "foreign_key", kItsSection},
    {"field", "rules", Many("row_rule")},
    {"foreign_key", "contract!", Naming(Referent::kContract)},
    {"foreign_key", "column!", Naming(Referent::kForeignColumn)},

    {"source", "type", OneOf("landing file table database iceberg")},
    {"source server link", "path"},
    {"source server", "format"},
    {"source", "pattern query cdc_op_field"},
    {"source link", "options", One("free")},
    {"source", "load_mode", OneOf("full incremental cdc")},
    {"source", "watermark_field cdc_timestamp_field", kExpectedColumn},
    {"source", "cdc_delete_values", kList},
    {"source", "empty_behavior", OneOf("skip fail")},
    {"server", "type"},
    {"server", "mode", OneOf("validate ingest")},
    {"server", "cast_to_string", kFlag},
    {"server", "schema_policy", kItsSection},
    {"link", "name! table filter query description"},
    {"link", "type", OneOf("csv json parquet table")},
    {"link", "columns", kList},
    {"schema_policy", "evolution", OneOf("allow strict append merge overwrite compatible")},
    {"schema_policy", "unknown_fields", OneOf("allow quarantine drop")},

    {"quality", "row_rules", Many("row_rule")},
    {"quality", "dataset_rules", Many("dataset_rule")},
    {"quality", "enforce_required fail_pipeline_on_dataset_error", kFlag},
    {"row_rule dataset_rule", "sql"},
    {"row_rule", "not_null", {.section = "not_null", .referent = Referent::kStoredColumn}},
    {"row_rule", "accepted_values regex_match range referential_integrity lifecycle_window",
     kItsSection},
    {"dataset_rule", "unique", {.section = "unique", .referent = Referent::kStoredColumn}},
    {"dataset_rule", "null_ratio row_count_between", kItsSection},
    {"dataset_rule", "must_be_between must_be_less_than must_be_greater_than"},
    {"not_null unique", "field", kExpectedColumn},
    {"not_null unique", "fields", kColumns},
    {"accepted_values regex_match range referential_integrity null_ratio", "field!",
     kExpectedColumn},
    {"accepted_values", "values!", kList},
    {"regex_match", "pattern!"},
    {"range row_count_between", "min max"},
    {"range", "inclusive", kFlag},
    {"referential_integrity lifecycle_window lookup join", "reference!", kExpectedLink},
    {"referential_integrity lookup join", "key!"},
    {"lifecycle_window", "event_ts! event_key!", kExpectedColumn},
    {"lifecycle_window", "reference_key! start_field end_field end_default"},
    {"null_ratio", "max!"},
    {kRules, "name category description"},
    {kRules, "severity", OneOf("error warning info")},
    {kRules, "phase", OneOf("pre post")},

    {"step",
     "rename derive filter deduplicate deduplicate_by_latest select drop cast trim lower upper "
     "coalesce map_values lookup join split explode json_extract bucket date_diff "
     "date_range_explode rollup pivot unpivot",
     kItsSection},
    {"step", "sql name description"},
    {"step", "phase", OneOf("pre post")},
    {"rename", "from to", kExpectedColumn},
    {"rename", "mappings", One("free")},
    {"derive coalesce map_values lookup split explode json_extract bucket date_diff", "field!",
     kExpectedColumn},
    {"derive filter", "sql!"},
    {"derive", "sql_duckdb"},
    {"deduplicate", "on! sort_by!", kColumns},
    {"deduplicate", "order", OneOf("desc asc")},
    {"deduplicate", "blank_keys", OneOf("quarantine keep")},
    {"deduplicate_by_latest", "key_columns!", kColumns},
    {"deduplicate_by_latest", "timestamp_column!", kExpectedColumn},
    {"select drop", "columns!", kColumns},
    {"cast", "columns!", One("types")},
    {"types", kAnyColumn, kType},
    {"trim lower upper", "fields!", kColumns},
    {"trim", "side", OneOf("both left right")},
    {"coalesce", "sources", kColumns},
    {"coalesce map_values bucket", "default"},
    {"coalesce map_values split explode", "output", kExpectedColumn},
    {"map_values", "mapping!", One("free")},
    {"lookup join", "on!", kExpectedColumn},
    {"lookup", "value! default_value"},
    {"join", "fields!", kList},
    {"join", "type", OneOf("left inner right full")},
    {"join", "prefix"},
    {"join", "defaults", One("free")},
    {"split", "delimiter"},
    {"json_extract bucket", "source!", kExpectedColumn},
    {"json_extract", "path!"},
    {"json_extract", "cast", kType},
    {"bucket", "bins!", Many("bin")},
    {"bin", "label! lt lte gt gte eq"},
    {"date_diff", "from_col! to_col!", kExpectedColumn},
    {"date_diff", "unit", OneOf("days seconds minutes hours weeks months years")},
    {"date_range_explode", "output! start_col! end_col", kExpectedColumn},
    {"date_range_explode", "interval"},
    {"rollup", "group_by keys", kColumns},
    {"rollup", "aggregations", One("columns")},
    {"rollup", "key_expr rollup_keys_column rollup_keys_count_column"},
    {"rollup", "distinct", kFlag},
    {"columns", kAnyColumn},
    {"pivot unpivot", "id_vars", kColumns},
    {"pivot unpivot", "value_aliases", One("free")},
    {"pivot", "pivot_col!", kExpectedColumn},
    {"pivot", "value_cols!", kColumns},
    {"pivot", "values!", kList},
    {"pivot", "agg fill_value separator name_template"},
    {"pivot", "aggs", One("columns")},
    {"unpivot", "value_vars!", kColumns},
    {"unpivot", "key_field value_field", kExpectedColumn},
    {"unpivot", "include_nulls", kFlag},

    {"materialization", "strategy", OneOf("append overwrite merge scd2")},
    {"materialization quarantine", "format", OneOf("paimon parquet csv")},
    {"materialization",
     "target_path location soft_delete_column soft_delete_value soft_delete_time_column "
     "soft_delete_reason_column"},
    {"materialization", "partition_by cluster_by merge_keys", kColumns},
    {"materialization", "scd2", kItsSection},
    {"materialization", "table_properties", One("free")},
    {"materialization scd2", "merge_dedup_guard", kFlag},
    {"materialization scd2", "unknown_member", kItsSection},
    {"scd2", "track_columns", kColumns},
    {"scd2", "timestamp_field", kExpectedColumn},
    {"scd2",
     "surrogate_key effective_from_field effective_to_field current_flag_field version_column "
     "change_reason_column effective_from_default effective_to_default"},
    {"scd2", "surrogate_key_strategy", OneOf("hash uuid")},
    {"unknown_member soft_deletes lineage quarantine", "enabled", kFlag},
    {"unknown_member", "surrogate_key_value"},
    {"unknown_member", "default_values", One("columns")},
    {"soft_deletes", "flag_field timestamp_field reason_field"},
    {"lineage",
     "capture_source_path capture_timestamp capture_run_id capture_contract_name capture_domain "
     "capture_system capture_created_at capture_created_by",
     kFlag},
    {"lineage",
     "source_column_name timestamp_column_name run_id_column_name contract_name_column_name "
     "domain_column_name system_column_name created_at_column_name created_by_column_name "
     "created_by_override"},
    {"quarantine", "target table location"},
    {"quarantine", "write_mode", OneOf("append overwrite")},
    {"quarantine", "include_error_reason fail_on_quarantine", kFlag},
    {"service_levels", "freshness availability row_count", kItsSection},
    {"freshness availability", "threshold description"},
    {"freshness availability", "field", kExpectedColumn},
    {"row_count", "min_rows max_rows description"},

    {"package", "resources!", Many("resource")},
    {"package", "$schema name id title description version homepage image created"},
    {"package", "keywords", kList},
    {"package", "contributors", Many("contributor")},
    {"package resource", "licenses", Many("license")},
    {"package resource", "sources", Many("origin")},
    {"contributor", "title givenName familyName path email roles organization"},
    {"license", "name path title"},
    {"origin", "title path email version"},
    {"resource", "name! title description data mediatype encoding compression bytes hash"},
    {"resource", "path", NamingSome(Referent::kFile)},
    {"resource", "type", OneOf("table")},
    {"resource", "format"},
    {"resource", "schema", {.section = "table_schema", .referent = Referent::kFile}},
    {"resource", "dialect", {.section = "dialect", .referent = Referent::kFile}},
    {"dialect",
     "delimiter lineTerminator quoteChar escapeChar nullSequence headerJoin commentChar property"},
    {"dialect", "sheetName sheetNumber member"},
    {"dialect", "header doubleQuote skipInitialSpace", kFlag},
    {"dialect", "headerRows commentRows itemKeys", kList},
    {"dialect", "itemType", OneOf("array object")},
    {"table_schema", "fields!", Many("table_field")},
    {"table_schema", "primaryKey", NamingSome(Referent::kColumn)},
    {"table_schema", "uniqueKeys", {.list = true, .referent = Referent::kColumn}},
    {"table_schema", "foreignKeys", Many("table_key")},
    {"table_schema table_field", "missingValues", kList},
    {"table_schema", "fieldsMatch", OneOf("exact equal subset superset partial")},
    {"table_field",
     "name! title description format example decimalChar groupChar delimiter rounding"},
    {"table_field", "type",
     OneOf("string integer number boolean date time datetime year yearmonth duration object array "
           "list geopoint geojson any")},
    {"table_field", "constraints", kItsSection},
    {"table_field", "categories trueValues falseValues", kList},
    {"table_field", "bareNumber", kFlag},
    {"table_field", "itemType", OneOf("string integer number boolean date time datetime")},
    {"constraints", "required unique", kFlag},
    {"constraints",
     "minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum pattern"},
    {"constraints", "enum", kList},
    {"table_key", "fields!", NamingSome(Referent::kColumn)},
    {"table_key", "reference!", kItsSection},
    {"reference", "resource", Naming(Referent::kAsset)},
    {"reference", "fields!", NamingSome(Referent::kForeignColumn)},
};

std::string_view FileFormatChoices() {
  static const std::string kNames = formats::JoinNames(" ");
  return kNames;
}

}  // namespace

std::string_view EpochChoices() {
  static const std::string words = fmt::format("{}", fmt::join(contract::kEpochFormats, " "));
  return words;
}

std::string_view PeriodChoices() {
  static const std::string words = fmt::format("{}", fmt::join(table::kPeriodNames, " "));
  return words;
}

std::string_view RoundingChoices() {
  static const std::string words = fmt::format("{}", fmt::join(contract::kRoundingNames, " "));
  return words;
}

std::string_view MaskChoices() {
  static const std::string words = fmt::format("{}", fmt::join(contract::kMaskNames, " "));
  return words;
}

std::vector<KnownKey> KeysOfSection(std::string_view section) {
  std::vector<KnownKey> keys;
  for (const Row& row : kRows) {
    if (!IsAmong(section, row.sections)) continue;
    for (const std::string_view word : Split(row.names, ' ')) {
      KnownKey& key =
          keys.emplace_back(word.substr(0, word.find('!')), row.value, word.ends_with('!'));
      if (key.value.section == kItsSection.section) key.value.section = key.name;
      if (key.name == "masking") key.value.choices = MaskChoices();
      if (key.name == "rounding") key.value.choices = RoundingChoices();
      if (key.name == "format" && IsAmong(section, "source server resource"))
        key.value.choices = FileFormatChoices();
      if (key.name == "format" && section.ends_with("field")) key.value.choices = EpochChoices();
    }
  }
  return keys;
}

}  // namespace lakepact::lsp
