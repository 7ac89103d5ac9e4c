#include "check/cast/caster.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/compute/api_vector.h>
#include <algorithm>
#include <unordered_map>

#include "check/cast/exports.h"
#include "check/cast/json_text.h"
#include "check/cast/properties.h"
#include "check/cast/spelling.h"
#include "contract/storage_type.h"
#include "schemas/arrow/types.h"
#include "sources/misspelling.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"

namespace lakepact::cast {
namespace {

using columnar::ArrayPtr;
using columnar::NestedParts;
using columnar::Rows;
using contract::TypeKind;

bool IsList(arrow::Type::type id) {
  return id == arrow::Type::LIST || id == arrow::Type::LARGE_LIST ||
         id == arrow::Type::FIXED_SIZE_LIST;
}

Rows NullRows(const NestedParts& parts) {
  if (!parts.validity) return {};
  return columnar::NullRows(arrow::BooleanArray(parts.length, parts.validity, parts.validity));
}

void RespellLiterals(const contract::Type& type, Unpacked& json) {
  const auto has_other_mark = [](const contract::Field& child) {
    return DecimalMark(child.spelling) != ".";
  };
  if (std::ranges::none_of(type.children, has_other_mark)) return;
  const ArrayPtr key_text = json.parts.children.front();
  const columnar::ValueBytes keys(*key_text);
  ArrayPtr& values = json.parts.children.back();
  values = SpellLiterals(values, json.quoted, [&](int32_t entry) -> const contract::Field* {
    if (type.kind != TypeKind::kObject) return &type.children.back();
    const std::optional<size_t> property = FindProperty(type, keys[entry]);
    return property ? &type.children[*property] : nullptr;
  });
}

// Notes the objects that lack a property, and hold an undeclared one of nearly its name.
class Misspellings {
 public:
  Misspellings(const contract::Type& type, Column& column) : type_(type), column_(column) {}

  // The declared properties that `name`, which outlives this, may stand for.
  const std::vector<size_t>& MeantBy(std::string_view name) {
    const auto [known, is_new] = meant_.try_emplace(name);
    for (size_t i = 0; is_new && i < type_.children.size(); ++i) {
      if (source::IsMisspelling(name, type_.children[i].stored_name())) known->second.push_back(i);
    }
    return known->second;
  }

  void Add(size_t property, const Rows& rows) {
    if (rows.empty()) return;
    column_.misspelt.resize(type_.children.size());
    Rows& known = column_.misspelt[property];
    if (known.empty() || known.back() < rows.front()) {
      known.append_range(rows);
    } else {
      known = columnar::Union(known, rows);
    }
  }

 private:
  const contract::Type& type_;
  Column& column_;
  std::unordered_map<std::string_view, std::vector<size_t>> meant_;
};

NestedParts MatchFields(const ArrayPtr& array, const contract::Type& type, Column& column) {
  NestedParts parts = columnar::Split(array);
  std::vector<ArrayPtr> matched(type.children.size());
  std::vector<ArrayPtr> left_out;
  for (int i = 0; i < array->num_fields(); ++i) {
    const std::string& name = array->type()->field(i)->name();
    const std::optional<size_t> property = FindProperty(type, name);
    ArrayPtr values = parts.children[i];
    if (property && (!matched[*property] || type.children[*property].stored_name() == name)) {
      std::swap(matched[*property], values);
    }
    if (values) left_out.push_back(std::move(values));
  }
  column.has_undeclared = !left_out.empty();
  for (const ArrayPtr& values : left_out) {
    const Rows filled =
        columnar::SelectRows(*array, [&](int32_t row) { return values->IsValid(row); });
    column.with_undeclared = columnar::Union(column.with_undeclared, filled);
  }
  Misspellings misspellings(type, column);
  for (int i = 0; column.has_undeclared && i < array->num_fields(); ++i) {
    const std::string& name = array->type()->field(i)->name();
    if (FindProperty(type, name)) continue;
    for (const size_t property : misspellings.MeantBy(name)) {
      if (matched[property]) continue;
      misspellings.Add(property,
                       columnar::SelectRows(*parts.children[i], [](int32_t) { return true; }));
    }
  }
  parts.children = std::move(matched);
  return parts;
}

}  // namespace

Rows AtAnyDepth(const Column& column, Rows Column::* member) {
  Rows rows = column.*member;
  for (const Column& child : column.children) {
    rows = columnar::Union(rows, columnar::Parents(column.offsets, AtAnyDepth(child, member)));
  }
  return rows;
}

Rows RowsWithRepeats(const std::vector<int32_t>& offsets, const ArrayPtr& items) {
  const ArrayPtr text = columnar::ToText(items);
  const columnar::ValueBytes values(*text);
  Rows rows;
  std::vector<std::string_view> seen;
  for (int32_t row = 0; row + 1 < std::ssize(offsets); ++row) {
    seen.clear();
    for (int32_t item = offsets[row]; item < offsets[row + 1]; ++item) {
      if (text->IsValid(item)) seen.push_back(values[item]);
    }
    std::ranges::sort(seen);
    if (std::ranges::adjacent_find(seen) != seen.end()) rows.push_back(row);
  }
  return rows;
}

Caster::Caster(const contract::Field& field, Diagnostics& findings)
    : field_(field), stored_type_(ToArrowType(ToStoredField(field).type)) {
  for (const contract::Field& child : field.type.children) children_.emplace_back(child, findings);
  if (children_.empty() && !IsShapeless(field.type)) scalar_.emplace(field, stored_type_, findings);
}

Column Caster::Cast(const ArrayPtr& raw) const {
  const ArrayPtr settled = SettleExported(raw, field_);
  const ScalarResult plain = Respell(settled, field_);
  Column column = CastRespelled(plain.values);
  if (const ArrayPtr again = RespellExported(settled, column.failed, field_)) return Cast(again);
  if (!column.failed.empty()) {
    const ArrayPtr loose = RespellLoosely(plain.values, column.failed, field_);
    if (loose) column = CastRespelled(loose);
  }
  column.raw = settled;
  if (!plain.failed.empty()) column.failed = columnar::Union(column.failed, plain.failed);
  return column;
}

Column Caster::CastRespelled(const ArrayPtr& raw) const {
  Column column{.raw = raw};
  if (scalar_) {
    ScalarResult result = scalar_->Cast(raw);
    column.values = std::move(result.values);
    column.failed = std::move(result.failed);
    return column;
  }
  NestedParts parts = Unpack(column);
  const Rows nulls = NullRows(parts);
  if (children_.empty()) {
    column.values = columnar::WithNulls(columnar::ToText(raw), nulls);
    return column;
  }
  for (size_t i = 0; i < children_.size(); ++i) {
    ArrayPtr& values = parts.children[i];
    Column child =
        children_[i].Cast(values ? values : columnar::Nulls(arrow::utf8(), parts.length));
    child.values = values = columnar::Plain(child.values);
    if (parts.offsets.empty()) child.without_parent = nulls;
    column.children.push_back(std::move(child));
  }
  if (field_.type.kind == TypeKind::kMap) {
    // Arrow's maps hold no null key, and SQL's no repeated one, so such a map fails as a whole.
    const Rows broken =
        columnar::Union(columnar::Parents(parts.offsets, columnar::NullRows(*parts.children[0])),
                        RowsWithRepeats(parts.offsets, parts.children[0]));
    if (!broken.empty()) {
      Column repaired = CastRespelled(columnar::WithNulls(columnar::Plain(raw), broken));
      repaired.failed = columnar::Union(repaired.failed, broken);
      return repaired;
    }
  }
  column.values = columnar::Assemble(stored_type_, parts);
  column.offsets = std::move(parts.offsets);
  return column;
}

// An object's properties come in the contract's order, with a null pointer for an absent one.
NestedParts Caster::Unpack(Column& column) const {
  const contract::Type& type = field_.type;
  const ArrayPtr raw = columnar::Plain(column.raw);
  const bool has_properties = type.kind == TypeKind::kObject && !children_.empty();
  if (has_properties && raw->type_id() == arrow::Type::STRUCT)
    return MatchFields(raw, type, column);

  Unpacked unpacked;
  if (HasKeys(type) ? raw->type_id() == arrow::Type::MAP : IsList(raw->type_id())) {
    unpacked.parts = columnar::Split(raw);
  } else {
    const ArrayPtr text = columnar::ToText(raw);
    unpacked = HasKeys(type) ? UnpackJsonObjects(*text) : UnpackJsonArrays(*text);
    RespellLiterals(type, unpacked);
  }
  column.failed = std::move(unpacked.failed);
  return has_properties ? PickProperties(std::move(unpacked.parts), column) : unpacked.parts;
}

// Turns key and value entries into one array per declared property.
NestedParts Caster::PickProperties(NestedParts entries, Column& column) const {
  const ArrayPtr key_text = columnar::ToText(entries.children[0]);
  const columnar::ValueBytes keys(*key_text);
  std::vector<std::vector<int32_t>> picks(children_.size(),
                                          std::vector<int32_t>(entries.length, -1));
  Rows ambiguous;
  Misspellings misspellings(field_.type, column);
  std::vector<size_t> meant;
  // The properties that a row gives twice alike, and whether by their very name.
  std::vector<std::pair<size_t, bool>> rivals;
  for (int32_t row = 0; row < entries.length; ++row) {
    const auto leave_out = [&](int32_t entry) {
      column.has_undeclared = true;
      Rows& rows = column.with_undeclared;
      if (entries.children[1]->IsValid(entry) && (rows.empty() || rows.back() != row)) {
        rows.push_back(row);
      }
    };
    for (int32_t entry = entries.offsets[row]; entry < entries.offsets[row + 1]; ++entry) {
      const std::optional<size_t> property = FindProperty(field_.type, keys[entry]);
      if (!property) {
        leave_out(entry);
        meant.append_range(misspellings.MeantBy(keys[entry]));
        continue;
      }
      int32_t& pick = picks[*property][row];
      const std::string& name = field_.type.children[*property].stored_name();
      const bool is_exact = keys[entry] == name;
      if (pick >= 0 && is_exact == (keys[pick] == name)) {
        rivals.emplace_back(*property, is_exact);
      } else if (pick < 0 || is_exact) {
        if (pick >= 0) leave_out(pick);
        pick = entry;
      } else {
        leave_out(entry);
      }
    }
    // Keys in another case are merely undeclared beside the one that matches exactly.
    const auto is_unsettled = [&](const std::pair<size_t, bool>& rival) {
      const auto [property, is_exact] = rival;
      return is_exact || keys[picks[property][row]] != field_.type.children[property].stored_name();
    };
    if (std::ranges::any_of(rivals, is_unsettled)) ambiguous.push_back(row);
    rivals.clear();
    for (const size_t property : meant) {
      if (picks[property][row] < 0) misspellings.Add(property, {row});
    }
    meant.clear();
  }
  column.failed = columnar::Union(column.failed, ambiguous);

  NestedParts parts{.length = entries.length, .validity = std::move(entries.validity)};
  for (const std::vector<int32_t>& pick : picks) {
    arrow::Int32Builder indexes;
    for (const int32_t entry : pick) {
      columnar::Check(entry < 0 ? indexes.AppendNull() : indexes.Append(entry));
    }
    parts.children.push_back(columnar::Unwrap(
        arrow::compute::Take(*entries.children[1], *columnar::Unwrap(indexes.Finish()))));
  }
  return parts;
}

}  // namespace lakepact::cast
