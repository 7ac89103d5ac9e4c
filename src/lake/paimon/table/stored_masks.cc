#include "lake/paimon/table/stored_masks.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>
#include <vector>

#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/table/columns.h"
#include "support/secrets/secrets.h"

namespace lakepact::table {
namespace {

// A field's path, and what the keys of its notes start with.
using Owners = std::vector<std::pair<std::string, std::string>>;

std::string Prefix(std::string_view owner) { return fmt::format("{}{}.", kNotePrefix, owner); }

// `owner` is the field's id, with a suffix for the child of a collection.
void Collect(const DataType& type, const std::string& path, const std::string& owner,
             Owners& owners) {
  owners.emplace_back(path, Prefix(owner));
  for (size_t i = 0; i < type.children.size(); ++i) {
    const DataField& child = type.children[i];
    Collect(child.type, ChildPath(path, type, i),
            type.root == TypeRoot::kRow ? std::to_string(child.id) : ChildPath(owner, type, i),
            owners);
  }
}

Owners OwnersOf(const paimon::TableSchema& schema) {
  Owners owners;
  for (const DataField& field : schema.fields) {
    Collect(field.type, field.name, std::to_string(field.id), owners);
  }
  return owners;
}

std::string HeldKey(const DataField& column) {
  return Prefix(std::to_string(column.id)) + kHeldNote;
}

[[noreturn]] void ThrowUnknown(const std::string& path) {
  throw Error(codes::kInvalidArgument, fmt::format("the table has no column \"{}\"", path));
}

}  // namespace

StoredMasks MasksOf(const paimon::TableSchema& schema) {
  StoredMasks masks;
  for (const auto& [path, prefix] : OwnersOf(schema)) {
    const auto strategy = schema.options.find(prefix + kMaskNote);
    if (strategy == schema.options.end()) continue;
    StoredMask& mask = masks[path] = {.strategy = strategy->second};
    if (const auto format = schema.options.find(prefix + kFormatNote);
        format != schema.options.end()) {
      mask.format = format->second == kDefaultFormat ? "" : format->second;
    }
    if (const auto secret = SecretOf(mask.strategy)) {
      mask.check = StoredCheck(schema.options, *secret);
    }
  }
  return masks;
}

StoredMasks HeldMasks(const paimon::TableSchema& schema) {
  StoredMasks masks = MasksOf(schema);
  for (const DataField& column : schema.fields) {
    const auto held = schema.options.find(HeldKey(column));
    if (held == schema.options.end()) continue;
    for (auto& [suffix, mask] : ParseMasks(held->second)) {
      mask.binds = false;
      masks.try_emplace(column.name + suffix, std::move(mask));
    }
  }
  return masks;
}

void SetMask(paimon::TableSchema& schema, const std::string& path, const StoredMask& mask) {
  const Owners owners = OwnersOf(schema);
  const auto own = std::ranges::find(owners, path, &Owners::value_type::first);
  if (own == owners.end()) ThrowUnknown(path);
  for (const auto& [other, prefix] : owners) {
    if (other != path && !IsInside(other, path)) continue;
    for (const char* const note : {kMaskNote, kFormatNote, kHeldNote}) {
      schema.options.erase(prefix + note);
    }
  }
  if (mask.strategy.empty()) return;
  schema.options[own->second + kMaskNote] = mask.strategy;
  if (mask.strategy == "partial" && mask.format) {
    schema.options[own->second + kFormatNote] =
        mask.format->empty() ? kDefaultFormat : *mask.format;
  }
  if (const auto secret = SecretOf(mask.strategy); secret && !mask.check.empty()) {
    schema.options[CheckOption(*secret)] = mask.check;
  }
}

void SetHeldMask(paimon::TableSchema& schema, const std::string& path, const StoredMask& mask) {
  auto column = std::ranges::find(schema.fields, path, &DataField::name);
  if (column == schema.fields.end()) {
    column = std::ranges::find_if(
        schema.fields, [&](const DataField& field) { return IsInside(path, field.name); });
  }
  if (column == schema.fields.end()) ThrowUnknown(path);
  std::string& note = schema.options[HeldKey(*column)];
  StoredMasks held = note.empty() ? StoredMasks() : ParseMasks(note);
  const std::string suffix = path.substr(column->name.size());
  std::erase_if(held, [&](const auto& entry) { return IsInside(entry.first, suffix); });
  held[suffix] = mask;
  note = SerializeMasks(held);
}

}  // namespace lakepact::table
