#include "check/masking/masked_columns.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

std::string KeyOf(std::string_view name) {
  std::string key = AsciiLower(Trim(name));
  std::ranges::replace(key, ' ', '_');
  return key;
}

}  // namespace

MaskedColumn MaskedColumn::Computed() const {
  return {.computed_from = computed_from.empty() && !masks.empty() ? origin : computed_from};
}

MaskedColumn MaskedColumn::Lowered() const {
  const auto survives = [](const table::StoredMask& mask) { return mask.strategy != "encrypt"; };
  return std::ranges::all_of(std::views::values(masks), survives) ? *this : Computed();
}

MaskedColumn MaskedColumn::Inside(std::string_view suffix) const {
  if (masks.contains("")) return Computed();
  const std::string lower = AsciiLower(suffix);
  MaskedColumn inner{.computed_from = computed_from, .origin = origin + lower};
  for (const auto& [path, mask] : masks) {
    if (path == lower || table::IsInside(path, lower))
      inner.masks[path.substr(lower.size())] = mask;
  }
  return inner;
}

void MaskedColumn::Mix(const MaskedColumn& other) {
  if (is_real()) {
    *this = other;
  } else if (!other.is_real() && (masks != other.masks || !other.computed_from.empty())) {
    *this = Computed();
  }
}

// A column's own name may hold a dot, so every start of a path is taken for one.
MaskedColumns::MaskedColumns(const table::StoredMasks& masks) {
  for (const auto& [path, mask] : masks) {
    for (size_t end = 1; end <= path.size(); ++end) {
      if (end < path.size() && path[end] != '.' && path[end] != '[') continue;
      MaskedColumn& column = columns_[KeyOf(path.substr(0, end))];
      column.origin = path.substr(0, end);
      column.masks[AsciiLower(path.substr(end))] = mask;
    }
  }
}

MaskedColumn MaskedColumns::Find(std::string_view name) const {
  const auto found = columns_.find(KeyOf(name));
  return found == columns_.end() ? others_ : found->second;
}

void MaskedColumns::Set(std::string_view name, MaskedColumn column) {
  columns_[KeyOf(name)] = std::move(column);
}

void MaskedColumns::Mix(const MaskedColumns& other) {
  for (const auto& [name, column] : other.columns_) columns_[name].Mix(column);
  others_.Mix(other.others_);
}

void MaskedColumns::Obscure() {
  others_ = Computed();
  std::erase_if(columns_, [](const auto& entry) { return entry.second.is_real(); });
}

MaskedColumn MaskedColumns::Computed() const {
  for (const MaskedColumn& column : std::views::values(columns_)) {
    if (!column.is_real()) return column.Computed();
  }
  return others_;
}

}  // namespace lakepact::pipeline
