#include "schemas/paimon/list_option.h"

#include "support/base/text.h"

namespace lakepact::paimon {

std::vector<std::string> ListOption(const Options& options, std::string_view key) {
  const std::string value = FindOption(options, key).value_or("");
  std::vector<std::string> names;
  if (Trim(value).empty()) return names;
  for (const std::string_view name : Split(value, ',')) names.emplace_back(Trim(name));
  return names;
}

}  // namespace lakepact::paimon
