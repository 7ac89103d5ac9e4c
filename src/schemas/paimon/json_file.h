#pragma once

// What the JSON files of a table have in common. Only .cc files include this.

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/json.h"

namespace lakepact::paimon {

/// Turns every floating-point number into text. No field that we read holds one, and the library
/// would cast it to an integer unchecked.
inline Json WithoutFloats(Json json) {
  for (std::vector<Json*> pending = {&json}; !pending.empty();) {
    Json& value = *pending.back();
    pending.pop_back();
    if (value.is_number_float()) value = ExactJsonText(value);
    if (!value.is_structured()) continue;
    for (Json& child : value) pending.push_back(&child);
  }
  return json;
}

/// Returns `read(json)`. Its failures, and those of parsing, become an Error that names `path`.
template <typename Read>
auto ReadJsonFile(std::string_view text, std::string_view path, Read read) {
  try {
    return read(WithoutFloats(ReadJson(text)));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw Error(codes::kCorrupt,
                fmt::format("{} is damaged: {}", path, what.substr(what.find("] ") + 2)));
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", path, error.what()), error.diagnostic().hint);
  }
}

/// Throws Error with kUnsupported if the file's `version` is above `newest`. None means 1.
inline int CheckVersion(const Json& json, int newest) {
  const int version = json.value("version", 1);
  if (version <= newest) return version;
  throw Error(codes::kUnsupported,
              fmt::format("format version {} is newer than lakepact reads", version));
}

/// Nullopt if `key` is absent or null.
template <typename T>
std::optional<T> GetOptional(const Json& json, const char* key) {
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return std::nullopt;
  return found->template get<T>();
}

template <typename T>
void SetOptional(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

inline std::string DumpJsonFile(const Json& json) { return JsonText(json, 2); }

}  // namespace lakepact::paimon
