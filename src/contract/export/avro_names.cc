#include "contract/export/avro_names.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/base/text.h"
#include "support/base/unicode.h"

namespace lakepact::schema_export {
namespace {

bool IsNameCharacter(char32_t c) {
  return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

}  // namespace

bool IsAvroName(std::string_view name) {
  return !name.empty() && !IsDigit(name.front()) && std::ranges::all_of(name, IsNameCharacter);
}

bool IsAvroTypeName(std::string_view name) {
  static constexpr std::string_view kPrimitives[] = {"null",  "boolean", "int",   "long",
                                                     "float", "double",  "bytes", "string"};
  return IsAvroName(name) && !std::ranges::contains(kPrimitives, name);
}

std::string ToAvroName(std::string_view name) {
  std::string result = name.empty() || IsDigit(name.front()) ? "_" : "";
  for (const char32_t c : CodePoints(name)) {
    if (c > 0x7F) {
      result += fmt::format("_x{:X}", static_cast<uint32_t>(c));
    } else {
      result += IsNameCharacter(c) ? static_cast<char>(c) : '_';
    }
  }
  return result;
}

std::string ClaimName(const std::string& name, std::unordered_set<std::string>& taken) {
  std::string candidate = name;
  for (int suffix = 2; !taken.insert(candidate).second; ++suffix) {
    candidate = fmt::format("{}_{}", name, suffix);
  }
  return candidate;
}

bool IsAvroEnum(const Column& column) {
  const auto& values = column.field->constraints.allowed_values;
  if (column.type().kind != contract::TypeKind::kString || column.role == Column::Role::kKey ||
      !values || values->empty()) {
    return false;
  }
  std::unordered_set<std::string_view> symbols;
  return std::ranges::all_of(*values, [&](const contract::Literal& value) {
    return IsAvroName(value.text) && symbols.insert(value.text).second;
  });
}

}  // namespace lakepact::schema_export
