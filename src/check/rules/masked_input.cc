#include "check/rules/masked_input.h"

#include <fmt/format.h>
#include <utility>

#include "check/rules/read_columns.h"
#include "contract/masks.h"
#include "support/base/text.h"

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
    if (Mentions(sql, name)) return Because(path, mask);
  }
  return std::nullopt;
}

}  // namespace lakepact::rules
