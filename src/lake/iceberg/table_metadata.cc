#include "lakepact/iceberg/table_metadata.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "lake/iceberg/snapshot_json.h"
#include "lakepact/diagnostic.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

constexpr std::array kCarriedKeys = {"statistics", "partition-statistics", "encryption-keys"};

template <typename Range, typename Key, typename Projection>
const Range::value_type* FindIn(const Range& range, Key key, Projection projection) {
  const auto found = std::ranges::find(range, key, projection);
  return found == range.end() ? nullptr : &*found;
}

// Reading

SortOrder ParseSortOrder(const JsonObject& json) {
  SortOrder order{.order_id = json.Int("order-id")};
  for (const Json& item : json.Array("fields")) {
    const JsonObject field(item);
    order.fields.push_back(
        {.source_id = field.Int("source-id"),
         .transform = Transform::Parse(field.String("transform")),
         .descending = EqualsIgnoreAsciiCase(field.String("direction"), "desc"),
         .nulls_first = EqualsIgnoreAsciiCase(field.String("null-order"), "nulls-first")});
  }
  return order;
}

/// Schemas, specs and sort orders. Version 1 may hold one schema and one spec in place of lists.
void ParseLayout(const JsonObject& json, TableMetadata& table) {
  const auto listed = [&](const char* key) {
    return table.format_version > 1 || json.Find(key) != nullptr;
  };
  if (listed("schemas")) {
    for (const Json& item : json.Array("schemas")) table.schemas.push_back(SchemaFromJson(item));
    table.current_schema_id = json.Int("current-schema-id");
  } else {
    table.current_schema_id =
        table.schemas.emplace_back(SchemaFromJson(json.Get("schema"))).schema_id();
  }
  if (listed("partition-specs")) {
    for (const Json& item : json.Array("partition-specs")) {
      const JsonObject spec(item);
      table.partition_specs.push_back(
          PartitionSpecFromJson(spec.Int("spec-id"), spec.Array("fields")));
    }
    table.default_spec_id = json.Int("default-spec-id");
  } else {
    table.partition_specs.push_back(PartitionSpecFromJson(0, json.Array("partition-spec")));
  }
  for (const PartitionSpec& spec : table.partition_specs) {
    for (const PartitionField& field : spec.fields) {
      table.last_partition_id = std::max(table.last_partition_id, field.field_id);
    }
  }
  if (listed("last-partition-id")) table.last_partition_id = json.Int("last-partition-id");
  if (listed("sort-orders")) {
    table.sort_orders.clear();
    for (const Json& item : json.Array("sort-orders")) {
      table.sort_orders.push_back(ParseSortOrder(JsonObject(item)));
    }
    table.default_sort_order_id = json.Int("default-sort-order-id");
  }
}

void ParseRefs(const Json& refs, TableMetadata& table) {
  if (!refs.is_object()) throw Error(codes::kCorrupt, "\"refs\" does not hold an object");
  for (const auto& [name, item] : refs.get_ref<const Json::object_t&>()) {
    const JsonObject ref(item);
    table.refs[name] = {.snapshot_id = ref.Long("snapshot-id"),
                        .is_tag = EqualsIgnoreAsciiCase(ref.String("type"), "tag"),
                        .min_snapshots_to_keep = ref.OptionalLong("min-snapshots-to-keep"),
                        .max_snapshot_age_ms = ref.OptionalLong("max-snapshot-age-ms"),
                        .max_ref_age_ms = ref.OptionalLong("max-ref-age-ms")};
  }
}

void ParseHistory(const JsonObject& json, TableMetadata& table) {
  table.current_snapshot_id = json.OptionalLong("current-snapshot-id");
  if (table.current_snapshot_id == -1) table.current_snapshot_id.reset();
  if (const Json* refs = json.Find("refs")) ParseRefs(*refs, table);
  for (const Json& item : json.OptionalArray("metadata-log")) {
    const JsonObject entry(item);
    table.metadata_log.push_back({entry.Long("timestamp-ms"), entry.String("metadata-file")});
  }
}

void CheckReferences(const TableMetadata& table) {
  const auto require = [](const void* found, std::string_view key) {
    if (found != nullptr) return;
    throw Error(codes::kCorrupt, fmt::format("\"{}\" names something that is not listed", key));
  };
  require(table.FindSchema(table.current_schema_id), "current-schema-id");
  require(table.FindSpec(table.default_spec_id), "default-spec-id");
  if (table.current_snapshot_id) require(table.CurrentSnapshot(), "current-snapshot-id");
}

int FormatVersion(const JsonObject& json) {
  const int version = json.Int("format-version");
  if (version >= 1 && version <= 3) return version;
  throw Error(codes::kUnsupported, fmt::format("its format version is {}", version),
              "lakepact reads Iceberg format versions 1 to 3");
}

TableMetadata Parse(std::string_view text, History history) {
  TableMetadata table;
  Json others;
  try {
    others = TakeSnapshots(text, table, history);
  } catch (const Error&) {
    // The snapshots of a later version may look damaged.
    FormatVersion(JsonObject(ParseJson(text)));
    throw;
  }
  const JsonObject json(others);
  table.format_version = FormatVersion(json);
  table.table_uuid = json.OptionalString("table-uuid").value_or("");
  table.location = json.String("location");
  if (table.format_version > 1) table.last_sequence_number = json.Long("last-sequence-number");
  table.last_updated_ms = json.Long("last-updated-ms");
  table.last_column_id = json.Int("last-column-id");
  table.properties = json.OptionalStringMap("properties");
  table.next_row_id = json.OptionalLong("next-row-id");
  ParseLayout(json, table);
  ParseHistory(json, table);
  for (const char* key : kCarriedKeys) {
    if (const Json* value = json.Find(key)) table.carried[key] = JsonText(*value);
  }
  CheckReferences(table);
  return table;
}

// Writing

template <typename T>
void SetIfPresent(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

template <typename T, typename Convert>
Json ArrayOf(const std::vector<T>& items, Convert convert) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(convert(item));
  return array;
}

Json SortFieldToJson(const SortField& field) {
  return {{"transform", field.transform.ToString()},
          {"source-id", field.source_id},
          {"direction", field.descending ? "desc" : "asc"},
          {"null-order", field.nulls_first ? "nulls-first" : "nulls-last"}};
}

void WriteLayout(const TableMetadata& table, Json& json) {
  if (table.format_version == 1) {
    json["schema"] = SchemaToJson(*table.FindSchema(table.current_schema_id));
    json["partition-spec"] = PartitionFieldsToJson(*table.FindSpec(table.default_spec_id));
  }
  json["current-schema-id"] = table.current_schema_id;
  json["schemas"] = ArrayOf(table.schemas, SchemaToJson);
  json["default-spec-id"] = table.default_spec_id;
  json["partition-specs"] = ArrayOf(table.partition_specs, [](const PartitionSpec& spec) {
    return Json{{"spec-id", spec.spec_id}, {"fields", PartitionFieldsToJson(spec)}};
  });
  json["last-partition-id"] = table.last_partition_id;
  json["default-sort-order-id"] = table.default_sort_order_id;
  json["sort-orders"] = ArrayOf(table.sort_orders, [](const SortOrder& order) {
    return Json{{"order-id", order.order_id}, {"fields", ArrayOf(order.fields, SortFieldToJson)}};
  });
}

void WriteHistory(const TableMetadata& table, Json& json) {
  if (table.current_snapshot_id || table.format_version < 3) {
    json["current-snapshot-id"] = table.current_snapshot_id.value_or(-1);
  }
  // Java Iceberg gives a table its `main` branch if "refs" is absent, but not if it is empty.
  for (const auto& [name, ref] : table.refs) {
    Json item = {{"snapshot-id", ref.snapshot_id}, {"type", ref.is_tag ? "tag" : "branch"}};
    SetIfPresent(item, "min-snapshots-to-keep", ref.min_snapshots_to_keep);
    SetIfPresent(item, "max-snapshot-age-ms", ref.max_snapshot_age_ms);
    SetIfPresent(item, "max-ref-age-ms", ref.max_ref_age_ms);
    json["refs"][name] = std::move(item);
  }
  json["metadata-log"] = ArrayOf(table.metadata_log, [](const MetadataLogEntry& entry) {
    return Json{{"timestamp-ms", entry.timestamp_ms}, {"metadata-file", entry.metadata_file}};
  });
}

}  // namespace

TableMetadata TableMetadata::FromJson(std::string_view json, std::string_view path) {
  return ReadMetadata(json, path, History::kAll);
}

TableMetadata ReadMetadata(std::string_view json, std::string_view path, History history) {
  try {
    return Parse(json, history);
  } catch (const Error& error) {
    const std::string_view fault =
        error.code() == codes::kCorrupt ? "is corrupt" : "cannot be read";
    throw Error(error.code(), fmt::format("{} {}: {}", path, fault, error.what()),
                error.diagnostic().hint);
  }
}

std::string TableMetadata::ToJson() const {
  CheckReferences(*this);
  Json json = {{"format-version", format_version}};
  if (!table_uuid.empty()) json["table-uuid"] = table_uuid;
  json["location"] = location;
  if (format_version > 1) json["last-sequence-number"] = last_sequence_number;
  json["last-updated-ms"] = last_updated_ms;
  json["last-column-id"] = last_column_id;
  SetIfPresent(json, "next-row-id", next_row_id);
  WriteLayout(*this, json);
  json["properties"] = properties;
  for (const auto& [key, text] : carried) json[key] = ParseJson(text);
  WriteHistory(*this, json);
  std::string text = JsonText(json);
  text.pop_back();  // Reopens the object.
  AppendSnapshots(*this, text);
  text += '}';
  return text;
}

const Schema* TableMetadata::FindSchema(int schema_id) const {
  return FindIn(schemas, schema_id, &Schema::schema_id);
}

const PartitionSpec* TableMetadata::FindSpec(int spec_id) const {
  return FindIn(partition_specs, spec_id, &PartitionSpec::spec_id);
}

const Snapshot* TableMetadata::FindSnapshot(int64_t snapshot_id) const {
  return FindIn(snapshots, snapshot_id, &Snapshot::snapshot_id);
}

const Snapshot* TableMetadata::CurrentSnapshot() const {
  return current_snapshot_id ? FindSnapshot(*current_snapshot_id) : nullptr;
}

}  // namespace lakepact::iceberg
