#include "lake/paimon/snapshot.h"

#include <algorithm>
#include <array>

#include "schemas/paimon/json_file.h"

namespace lakepact::paimon {
namespace {

constexpr int kVersion = 3;
constexpr std::array<std::string_view, 4> kKindNames = {"APPEND", "COMPACT", "OVERWRITE",
                                                        "ANALYZE"};

CommitKind ParseKind(const std::string& name) {
  const auto* const found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) {
    throw Error(codes::kUnsupported, fmt::format("the commit kind {} is not supported", name));
  }
  return static_cast<CommitKind>(found - kKindNames.begin());
}

template <typename Value>
std::map<std::string, Value> GetMap(const Json& json, const char* key) {
  using Map = std::map<std::string, Value>;
  return GetOptional<Map>(json, key).value_or(Map());
}

Snapshot ReadSnapshot(const Json& json) {
  CheckVersion(json, kVersion);
  return {.id = json.at("id").get<int64_t>(),
          .schema_id = json.at("schemaId").get<int64_t>(),
          .base_manifest_list = json.at("baseManifestList").get<std::string>(),
          .base_manifest_list_size = GetOptional<int64_t>(json, "baseManifestListSize"),
          .delta_manifest_list = json.at("deltaManifestList").get<std::string>(),
          .delta_manifest_list_size = GetOptional<int64_t>(json, "deltaManifestListSize"),
          .index_manifest = GetOptional<std::string>(json, "indexManifest"),
          .commit_user = json.at("commitUser").get<std::string>(),
          .commit_identifier = json.at("commitIdentifier").get<int64_t>(),
          .commit_kind = ParseKind(json.at("commitKind").get<std::string>()),
          .time_millis = json.at("timeMillis").get<int64_t>(),
          .log_offsets = GetMap<int64_t>(json, "logOffsets"),
          .total_record_count = GetOptional<int64_t>(json, "totalRecordCount"),
          .delta_record_count = GetOptional<int64_t>(json, "deltaRecordCount"),
          .watermark = GetOptional<int64_t>(json, "watermark"),
          .statistics = GetOptional<std::string>(json, "statistics"),
          .properties = GetMap<std::string>(json, "properties"),
          .uuid = GetOptional<std::string>(json, "uuid"),
          .next_row_id = GetOptional<int64_t>(json, "nextRowId")};
}

}  // namespace

std::string CommitIdentity(const Snapshot& snapshot) {
  if (snapshot.uuid) return *snapshot.uuid;
  return fmt::format("{}:{}:{}", snapshot.commit_user, snapshot.commit_identifier,
                     snapshot.time_millis);
}

bool IsOurs(const Snapshot& snapshot) { return snapshot.commit_user.starts_with("lakepact-"); }

std::string SerializeSnapshot(const Snapshot& snapshot) {
  Json json;
  json["version"] = kVersion;
  SetOptional(json, "uuid", snapshot.uuid);
  json["id"] = snapshot.id;
  json["schemaId"] = snapshot.schema_id;
  json["baseManifestList"] = snapshot.base_manifest_list;
  SetOptional(json, "baseManifestListSize", snapshot.base_manifest_list_size);
  json["deltaManifestList"] = snapshot.delta_manifest_list;
  SetOptional(json, "deltaManifestListSize", snapshot.delta_manifest_list_size);
  SetOptional(json, "indexManifest", snapshot.index_manifest);
  json["commitUser"] = snapshot.commit_user;
  json["commitIdentifier"] = snapshot.commit_identifier;
  json["commitKind"] = kKindNames[static_cast<size_t>(snapshot.commit_kind)];
  json["timeMillis"] = snapshot.time_millis;
  json["logOffsets"] = snapshot.log_offsets;
  SetOptional(json, "totalRecordCount", snapshot.total_record_count);
  SetOptional(json, "deltaRecordCount", snapshot.delta_record_count);
  SetOptional(json, "watermark", snapshot.watermark);
  SetOptional(json, "statistics", snapshot.statistics);
  if (!snapshot.properties.empty()) json["properties"] = snapshot.properties;
  SetOptional(json, "nextRowId", snapshot.next_row_id);
  return DumpJsonFile(json);
}

Snapshot ParseSnapshot(std::string_view text, std::string_view path) {
  return ReadJsonFile(text, path, ReadSnapshot);
}

}  // namespace lakepact::paimon
