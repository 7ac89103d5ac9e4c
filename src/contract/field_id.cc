#include "contract/field_id.h"

#include <algorithm>

#include "support/base/text.h"

namespace lakepact::contract {

const Node* DeclaredFieldId(const Field& field, std::string_view format) {
  static constexpr std::string_view kPrefixes[] = {"lakepact", "packata", "lakelogic"};
  for (const CustomProperty& property : field.custom_properties) {
    if (!property.name.ends_with(".field-id") || !property.value.is_scalar()) continue;
    const std::vector<std::string_view> words = Split(property.name, '.');
    if (words.size() == 3 && std::ranges::contains(kPrefixes, words[0]) && words[1] == format) {
      return &property.value;
    }
  }
  return nullptr;
}

}  // namespace lakepact::contract
