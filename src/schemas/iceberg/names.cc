#include "schemas/iceberg/names.h"

#include <utf8proc.h>
#include <algorithm>
#include <map>
#include <utility>

#include "schemas/iceberg/errors.h"
#include "support/base/unicode.h"

namespace lakepact::iceberg {
namespace {

bool IsIn(char32_t point, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(point));
  return category >= first && category <= last;
}

// Whether a cased letter lies in the same word as `text[from]`, in the direction of `step`.
bool WordHasCasedLetter(std::u32string_view text, size_t from, int step) {
  const auto is_letter = [&](size_t i) {
    return i < text.size() && IsIn(text[i], UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_ME);
  };
  for (size_t i = from + step; i < text.size(); i += step) {
    if (IsIn(text[i], UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT)) return true;
    if (IsIn(text[i], UTF8PROC_CATEGORY_LM, UTF8PROC_CATEGORY_NO)) continue;
    const bool joins = IsIn(text[i], UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PD) ||
                       std::u32string_view(U".'\"").contains(text[i]);
    if (!joins || !is_letter(i - 1) || !is_letter(i + 1)) break;
  }
  return false;
}

}  // namespace

std::u32string FoldName(std::string_view name) {
  const std::u32string points = CodePoints(name);
  std::u32string folded;
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i] == U'İ') {
      folded += U"i\u0307";
    } else if (points[i] == U'Σ' && WordHasCasedLetter(points, i, -1) &&
               !WordHasCasedLetter(points, i, 1)) {
      folded += U'ς';
    } else {
      folded += static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(points[i])));
    }
  }
  return folded;
}

FieldIndex::FieldIndex(const Type& root) {
  ByName short_names;
  Visit(root, nullptr, "", "", short_names);
  by_name_.merge(short_names);
}

// The first field to claim a short name keeps it, so the order is Java's: a field after what it
// holds, and a map's key and value after what both hold.
void FieldIndex::Visit(const Type& type, const Field* parent, const std::string& full_prefix,
                       const std::string& short_prefix, ByName& short_names) {
  const auto add = [&](const Field& field) {
    Add({&field, parent, full_prefix + field.name});
    if (parent != nullptr) short_names.emplace(short_prefix + field.name, &field);
  };
  const bool is_struct = type.id == TypeId::kStruct;
  for (const Field& field : type.fields) {
    if (field.type.is_nested()) {
      const bool omitted = !is_struct && field.name != "key" && field.type.id == TypeId::kStruct;
      Visit(field.type, &field, full_prefix + field.name + '.',
            omitted ? short_prefix : short_prefix + field.name + '.', short_names);
    }
    if (is_struct) add(field);
  }
  if (!is_struct) std::ranges::for_each(type.fields, add);
}

void FieldIndex::Add(Entry entry) {
  const int id = entry.field->id;
  if (const Entry* other = Find(id)) {
    Refuse("the fields {:?} and {:?} share the id {}", other->full_name, entry.full_name, id);
  }
  if (const auto [other, added] = by_name_.emplace(entry.full_name, entry.field); !added) {
    Refuse("the fields {} and {} share the name {:?}", other->second->id, id, entry.full_name);
  }
  by_id_.emplace(id, std::move(entry));
}

const FieldIndex::Entry* FieldIndex::Find(int id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &found->second;
}

const Field* FieldIndex::Find(std::string_view name) const {
  const auto found = by_name_.find(std::string(name));
  return found == by_name_.end() ? nullptr : found->second;
}

void FieldIndex::IndexFoldedNames() const {
  for (const auto& [name, field] : std::map(by_name_.begin(), by_name_.end())) {
    const Field* other = by_folded_name_.emplace(FoldName(name), field).first->second;
    if (other != field) {
      collision_ = fmt::format("{:?} and {:?}", by_id_.at(other->id).full_name,
                               by_id_.at(field->id).full_name);
      return;
    }
  }
}

const Field* FieldIndex::FindIgnoringCase(std::string_view name) const {
  std::call_once(folded_, [this] { IndexFoldedNames(); });
  if (!collision_.empty()) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the names {} collide when case is ignored", collision_),
                "match names with their case");
  }
  const auto found = by_folded_name_.find(FoldName(name));
  return found == by_folded_name_.end() ? nullptr : found->second;
}

}  // namespace lakepact::iceberg
