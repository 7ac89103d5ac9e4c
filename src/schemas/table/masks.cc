#include "schemas/table/masks.h"

#include <nlohmann/json.hpp>

#include "lakepact/diagnostic.h"

namespace lakepact::table {

bool IsInside(std::string_view path, std::string_view outer) {
  return path.size() > outer.size() && path.starts_with(outer) &&
         (path[outer.size()] == '.' || path[outer.size()] == '[');
}

std::string SerializeMasks(const StoredMasks& masks) {
  nlohmann::json all = nlohmann::json::object();
  for (const auto& [path, mask] : masks) {
    nlohmann::json& entry = all[path] = {{"mask", mask.strategy}};
    if (mask.format) entry["format"] = *mask.format;
    if (!mask.check.empty()) entry["check"] = mask.check;
    if (!mask.binds) entry["binds"] = false;
  }
  return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

StoredMasks ParseMasks(std::string_view text) {
  StoredMasks masks;
  try {
    const nlohmann::json all = nlohmann::json::parse(text);
    for (const auto& [path, entry] : all.items()) {
      StoredMask& mask = masks[path] = {.strategy = entry.at("mask").get<std::string>(),
                                        .check = entry.value("check", ""),
                                        .binds = entry.value("binds", true)};
      if (entry.contains("format")) mask.format = entry.at("format").get<std::string>();
    }
  } catch (const nlohmann::json::exception&) {
    throw Error(codes::kCorrupt, "the record of a target's masks cannot be read",
                "restore its newest schema file or run record from a backup");
  }
  return masks;
}

}  // namespace lakepact::table
