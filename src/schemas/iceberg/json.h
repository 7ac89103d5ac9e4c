#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lakepact/iceberg/partition.h"
#include "lakepact/iceberg/schema.h"
#include "support/base/json.h"

namespace lakepact::iceberg {

// Each throws Error with kCorrupt.
[[noreturn]] void ThrowNotJson();
[[noreturn]] void ThrowMissing(std::string_view key);
[[noreturn]] void ThrowWrongType(std::string_view key, std::string_view expected);
void RequireObject(const Json& json);

/// Throws Error with kCorrupt for text that is not JSON, or is nested too deeply to walk.
Json ParseJson(std::string_view text);

/// The typed members of a JSON object, which must outlive this. A null member counts as absent.
/// Throws Error with kCorrupt, naming the key that is missing or has another type.
class JsonObject {
 public:
  explicit JsonObject(const Json& json);

  const Json* Find(const char* key) const;
  const Json& Get(const char* key) const;

  bool Bool(const char* key) const;
  int Int(const char* key) const;
  int64_t Long(const char* key) const;
  std::string String(const char* key) const;
  std::span<const Json> Array(const char* key) const;

  std::optional<int> OptionalInt(const char* key) const;
  std::optional<int64_t> OptionalLong(const char* key) const;
  std::optional<std::string> OptionalString(const char* key) const;
  std::span<const Json> OptionalArray(const char* key) const;
  std::map<std::string, std::string> OptionalStringMap(const char* key) const;

 private:
  const Json* json_;
};

// A value that stands under `key`, perhaps as an item of its array.
int JsonInt(const Json& value, std::string_view key);
int64_t JsonLong(const Json& value, std::string_view key);
std::string JsonString(const Json& value, std::string_view key);

Json SchemaToJson(const Schema& schema);
Schema SchemaFromJson(const Json& json);

/// The bare array of a spec's fields.
Json PartitionFieldsToJson(const PartitionSpec& spec);
std::string PartitionFieldsText(const PartitionSpec& spec);
PartitionSpec PartitionSpecFromJson(int spec_id, std::span<const Json> fields);

}  // namespace lakepact::iceberg
