#include "rules/masked_input.h"

#include <fmt/format.h>
#include <cctype>
#include <utility>

#include "base/text.h"
#include "contract/masks.h"

namespace lakepact::rules {
namespace {

using contract::Mask;

bool IsInside(std::string_view path, std::string_view outer) {
  return path.size() > outer.size() && path.starts_with(outer) &&
         (path[outer.size()] == '.' || path[outer.size()] == '[');
}

Skipped Because(std::string_view path, Mask mask) {
  return {.reason = fmt::format("the table holds \"{}\" masked by {}", path,
                                contract::kMaskNames[std::to_underlying(mask)]),
          .excused = true};
}

bool HasWord(std::string_view text, std::string_view word) {
  const auto is_letter = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + word.size())) return true;
  }
  return false;
}

}  // namespace

std::optional<Skipped> MaskedInput::Hides(const cast::FieldRef& field, Need need) const {
  for (const auto& [path, mask] : masks_) {
    if (IsInside(field.name, path) || (IsInside(path, field.name) && need == Need::kEquality)) {
      return Because(path, mask);
    }
    if (!EqualsIgnoreAsciiCase(path, field.name)) continue;
    const bool keeps_nulls =
        mask != Mask::kNullify && field.field().type.kind == contract::TypeKind::kString;
    const bool survives =
        keeps_nulls && (need == Need::kNulls || (need == Need::kEquality && mask == Mask::kHash));
    if (!survives) return Because(path, mask);
  }
  return std::nullopt;
}

std::optional<Skipped> MaskedInput::HidesFrom(std::string_view sql) const {
  for (const auto& [path, mask] : masks_) {
    std::string_view name = path;
    while (name.ends_with("[]")) name.remove_suffix(2);
    name.remove_prefix(name.rfind('.') + 1);
    if (HasWord(AsciiLower(sql), AsciiLower(name))) return Because(path, mask);
  }
  return std::nullopt;
}

}  // namespace lakepact::rules
