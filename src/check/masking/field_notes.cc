#include "check/masking/field_notes.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/field_id.h"
#include "contract/masks.h"
#include "contract/storage_type.h"

namespace lakepact::pipeline {
namespace {

using contract::Mask;

std::map<std::string, std::string> IdsOf(const contract::Field& field) {
  std::map<std::string, std::string> ids = {{"id", field.id}};
  for (const std::string_view format : contract::kFieldIdFormats) {
    if (const Node* id = contract::DeclaredFieldId(field, format)) {
      ids[fmt::format("{}-id", format)] = id->text();
    }
  }
  return ids;
}

using FieldVisitor = std::function<bool(contract::Field&, const std::string&)>;

void VisitField(contract::Field& field, const std::string& path, const FieldVisitor& visit) {
  if (!visit(field, path)) return;
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    VisitField(field.type.children[i], path + contract::ChildSuffix(field.type, i), visit);
  }
}

std::string StrategyName(const contract::Field& field) {
  return std::string(contract::kMaskNames[std::to_underlying(field.mask)]);
}

void CollectMasks(const contract::Field& field, const std::string& path,
                  table::StoredMasks& masks) {
  if (field.mask != Mask::kNone) {
    table::StoredMask& mask = masks[path] = {.strategy = StrategyName(field)};
    if (field.mask == Mask::kPartial) mask.format = field.mask_format;
    return;
  }
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    CollectMasks(field.type.children[i], path + contract::ChildSuffix(field.type, i), masks);
  }
}

void AddNotes(const contract::Field& field, const std::string& path, table::FieldNotes& notes) {
  auto& own = notes[path] = IdsOf(field);
  if (field.mask != Mask::kNone || field.mask_cause == contract::MaskCause::kNamed) {
    own[table::kMaskNote] = StrategyName(field);
  }
  if (field.mask == Mask::kPartial) {
    own[table::kFormatNote] = field.mask_format.empty() ? table::kDefaultFormat : field.mask_format;
  }
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    AddNotes(field.type.children[i], path + contract::ChildSuffix(field.type, i), notes);
  }
}

// Without any mask, an empty note makes the table forget those that the column held.
void AddHeld(const contract::Field& column, const table::StoredMasks& held,
             std::map<std::string, std::string>& notes) {
  const std::string& name = column.stored_name();
  table::StoredMasks own;
  for (const auto& [path, mask] : held) {
    if (path != name && !table::IsInside(path, name)) continue;
    (own[path.substr(name.size())] = mask).binds = true;
  }
  if (!own.empty()) {
    notes[table::kHeldNote] = table::SerializeMasks(own);
  } else if (column.mask_cause == contract::MaskCause::kNamed) {
    notes[table::kHeldNote] = "";
  }
}

}  // namespace

void VisitFields(std::vector<contract::Field>& fields, const FieldVisitor& visit) {
  for (contract::Field& field : fields) VisitField(field, field.stored_name(), visit);
}

table::StoredMasks MasksOf(const std::vector<contract::Field>& fields) {
  table::StoredMasks masks;
  for (const contract::Field& field : fields) CollectMasks(field, field.stored_name(), masks);
  return masks;
}

Mask StrategyOf(const table::StoredMask& mask) {
  const auto* const known = std::ranges::find(contract::kMaskNames, mask.strategy);
  if (known == contract::kMaskNames.end()) {
    throw Error(codes::kUnsupported,
                fmt::format("the stored mask \"{}\" is not supported", mask.strategy),
                "use the release of lakepact that wrote it");
  }
  return static_cast<Mask>(known - contract::kMaskNames.begin());
}

void AddMasks(std::vector<contract::Field>& fields, const table::StoredMasks& masks) {
  if (masks.empty()) return;
  VisitFields(fields, [&](contract::Field& field, const std::string& path) {
    const auto found = masks.find(path);
    if (found == masks.end()) return true;
    // A label asks for protection, and the table's mask gives it.
    const bool yields =
        field.mask_cause != contract::MaskCause::kNamed &&
        (field.mask == Mask::kNone || field.mask_cause != contract::MaskCause::kUnmarked);
    if (yields) {
      field.mask = StrategyOf(found->second);
      field.mask_cause = contract::MaskCause::kNamed;
    }
    if (field.mask == Mask::kPartial && (yields || field.mask_format.empty())) {
      field.mask_format = found->second.format.value_or(field.mask_format);
    }
    return true;
  });
}

table::FieldNotes NotesOf(const std::vector<contract::Field>& fields,
                          const table::StoredMasks& held) {
  table::StoredMasks unbound = held;
  std::erase_if(unbound, [](const auto& entry) { return entry.second.binds; });
  table::FieldNotes notes;
  for (const contract::Field& field : fields) {
    AddNotes(field, field.stored_name(), notes);
    AddHeld(field, unbound, notes[field.stored_name()]);
  }
  return notes;
}

table::FieldNotes QuarantineNotesOf(const std::vector<contract::Field>& fields,
                                    const std::vector<DataField>& columns,
                                    const table::StoredMasks& held) {
  table::FieldNotes notes;
  for (size_t i = 0; i < fields.size(); ++i) {
    AddHeld(fields[i], held, notes[columns[i].name] = IdsOf(fields[i]));
  }
  return notes;
}

std::string ListMasks(const std::vector<contract::Field>& fields) {
  std::string list;
  for (const auto& [path, mask] : MasksOf(fields)) {
    list += fmt::format("{}{}={}", list.empty() ? "" : ",", path, mask.strategy);
  }
  return list;
}

void CopyMask(const contract::Field& from, contract::Field& to) {
  to.mask = from.mask;
  to.mask_format = from.mask_format;
  to.mask_cause = from.mask_cause;
  to.already_masked = from.already_masked;
  CopyMasks(from.type.children, to.type.children);
}

void CopyMasks(const std::vector<contract::Field>& from, std::vector<contract::Field>& to) {
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) CopyMask(from[i], to[i]);
}

}  // namespace lakepact::pipeline
