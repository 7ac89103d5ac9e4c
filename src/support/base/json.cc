#include "support/base/json.h"

#include <nlohmann/json.hpp>

namespace lakepact {

Json ReadJson(std::string_view text) { return Json::parse(text); }

Json TryReadJson(std::string_view text) {
  return Json::parse(text, nullptr, /*allow_exceptions=*/false);
}

std::string JsonText(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string ExactJsonText(const Json& json) { return json.dump(); }

}  // namespace lakepact
