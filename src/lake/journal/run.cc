#include "lake/journal/run.h"

namespace lakepact::table {

std::optional<std::string> FindProperty(const std::map<std::string, std::string>& properties,
                                        const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

RunIdentity RunIdentity::WithoutInput() const {
  RunIdentity run{.id = id, .fingerprint = fingerprint, .properties = properties};
  run.properties.erase(kIntakeProperty);
  return run;
}

}  // namespace lakepact::table
