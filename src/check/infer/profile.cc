#include "check/infer/profile.h"

#include <algorithm>

#include "check/cast/spelling.h"
#include "contract/personal_data.h"
#include "contract/physical_type.h"
#include "contract/storage_type.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"
#include "support/columnar/uuids.h"

namespace lakepact::infer {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;
using contract::TypeKind;

constexpr int kMaxDepth = 16;
constexpr size_t kMaxJsonProperties = 200;

// An object that is keyed by ids, dates or addresses is a lookup table, and its keys are data.
bool LooksLikeData(std::string_view key) {
  const auto digits = std::ranges::count_if(key, [](char c) { return c >= '0' && c <= '9'; });
  return Trim(key).empty() || (key.front() >= '0' && key.front() <= '9') || digits > 4 ||
         key.find('@', 1) != std::string_view::npos;
}

int64_t CountValues(const arrow::Array& text) {
  return std::ssize(
      columnar::SelectBytes(text, [](std::string_view value) { return !Trim(value).empty(); }));
}

}  // namespace

JsonValues::JsonValues(const cast::Unpacked& json, const Rows& entries)
    : text(columnar::Take(json.parts.children.back(), entries)) {
  for (const int32_t entry : entries) quoted.push_back(json.quoted[entry]);
}

bool Profile::Become(Shape shape) {
  shape_ = shape_ == Shape::kUnknown || shape_ == shape ? shape : Shape::kMixed;
  if (shape_ == Shape::kMixed) GiveUpChildren();
  return shape_ != Shape::kMixed;
}

void Profile::GiveUpChildren() {
  shapeless_ = true;
  children_.clear();
}

Profile* Profile::Child(std::string_view name, int& room) {
  const auto found = std::ranges::find_if(
      children_, [&](const Profile& child) { return EqualsIgnoreAsciiCase(child.name_, name); });
  if (found != children_.end()) return &*found;
  if (shapeless_ || room == 0 || depth_ == kMaxDepth) {
    GiveUpChildren();
    return nullptr;
  }
  --room;
  return &children_.emplace_back(std::string(name), rounding_, depth_ + 1);
}

void Profile::AddText(const ArrayPtr& text) { AddScalars(text, nullptr); }

void Profile::AddScalars(const ArrayPtr& text, const std::vector<bool>* quoted) {
  const columnar::ValueBytes values(*text);
  const int64_t before = values_;
  for (int64_t i = 0; i < text->length(); ++i) {
    if (text->IsNull(i) || Trim(values[i]).empty()) continue;
    ++values_;
    personal_.Add(values[i]);
    using enum ScalarEvidence::Place;
    scalars_.AddText(values[i], quoted == nullptr ? kCell
                                : (*quoted)[i]    ? kJsonString
                                                  : kJsonLiteral);
  }
  if (values_ == before) return;
  Become(Shape::kScalar);
  scalars_.Confirm(text, rounding_);
}

void Profile::NotePersonal(const arrow::Array& text) {
  const columnar::ValueBytes values(text);
  for (int64_t i = 0; i < text.length(); ++i) {
    if (!text.IsNull(i) && !Trim(values[i]).empty()) personal_.Add(values[i]);
  }
}

void Profile::AddJson(const ArrayPtr& text, const std::vector<bool>& quoted, int& room) {
  const columnar::ValueBytes values(*text);
  const auto count_opening = [&](char bracket) {
    return std::ssize(columnar::SelectRows(
        *text, [&](int32_t i) { return !quoted[i] && values[i].starts_with(bracket); }));
  };
  const int64_t objects = count_opening('{');
  const int64_t arrays = count_opening('[');
  if (objects + arrays == 0) {
    AddScalars(text, &quoted);
    return;
  }
  const int64_t count = CountValues(*text);
  values_ += count;
  const Shape shape = objects == count  ? Shape::kObject
                      : arrays == count ? Shape::kArray
                                        : Shape::kMixed;
  if (!Become(shape)) return;
  const cast::Unpacked json =
      shape == Shape::kObject ? cast::UnpackJsonObjects(*text) : cast::UnpackJsonArrays(*text);
  if (!json.failed.empty()) {
    Become(Shape::kMixed);
  } else if (shape == Shape::kObject) {
    AddProperties(json, room);
  } else if (Profile* const element = Child("element", room)) {
    element->AddJson(json.parts.children.front(), json.quoted, room);
  }
}

void Profile::AddProperties(const cast::Unpacked& objects, int& room) {
  const columnar::ValueBytes keys(*objects.parts.children.front());
  const std::vector<int32_t>& offsets = objects.parts.offsets;
  for (int32_t entry = 0; !offsets.empty() && entry < offsets.back() && !personal_keys_; ++entry) {
    personal_keys_ = contract::LooksPersonal(keys[entry]);
  }
  std::vector<Rows> entries(kMaxJsonProperties);
  for (size_t row = 0; row + 1 < offsets.size() && !shapeless_; ++row) {
    for (int32_t entry = offsets[row]; entry < offsets[row + 1] && !shapeless_; ++entry) {
      const Profile* const child = LooksLikeData(keys[entry]) ? nullptr : Child(keys[entry], room);
      const size_t index = child == nullptr ? entries.size() : child - children_.data();
      // The cast refuses an object that has a declared property twice.
      if (index >= entries.size() ||
          (!entries[index].empty() && entries[index].back() >= offsets[row])) {
        GiveUpChildren();
      } else {
        entries[index].push_back(entry);
      }
    }
  }
  for (size_t i = 0; i < std::min(children_.size(), entries.size()); ++i) {
    const JsonValues values(objects, entries[i]);
    children_[i].AddJson(values.text, values.quoted, room);
  }
}

void Profile::AddTyped(const ArrayPtr& values, int& room) {
  const ArrayPtr plain =
      columnar::IsUuid(*values->type()) ? columnar::ToText(values) : columnar::Plain(values);
  const arrow::Type::type id = plain->type_id();
  if (id == arrow::Type::NA) return;
  values_ +=
      id == arrow::Type::STRING ? CountValues(*plain) : plain->length() - plain->null_count();
  if (!arrow::is_nested(id)) {
    Become(Shape::kScalar);
    scalars_.AddType(*plain->type());
    scalars_.Confirm(plain, rounding_);
    if (id == arrow::Type::STRING) NotePersonal(*plain);
    return;
  }
  const bool is_struct = id == arrow::Type::STRUCT;
  const bool is_map = id == arrow::Type::MAP;
  if (!Become(is_struct ? Shape::kObject : is_map ? Shape::kMap : Shape::kArray)) return;
  const columnar::NestedParts parts = columnar::Split(plain);
  std::vector<bool> filled(children_.size() + parts.children.size());
  for (int i = 0; i < std::ssize(parts.children); ++i) {
    const char* const part = !is_map ? "element" : i == 0 ? "key" : "value";
    Profile* const child = Child(is_struct ? plain->type()->field(i)->name() : part, room);
    if (child == nullptr || child->name_.empty() || filled[child - children_.data()]) {
      GiveUpChildren();
      return;
    }
    filled[child - children_.data()] = true;
    child->AddTyped(parts.children[i], room);
  }
}

contract::Field Profile::ToField(int64_t parents) const {
  contract::Field field{.name = name_, .required = values_ > 0 && values_ == parents};
  field.nullable = !field.required;
  if (shape_ == Shape::kScalar) field.type = scalars_.type();
  // ODCS has no logical type for these two.
  if (field.type.kind == TypeKind::kDecimal || field.type.kind == TypeKind::kBinary) {
    field.physical_type = contract::Describe(field.type);
  }
  if (shape_ == Shape::kObject) field.type.kind = TypeKind::kObject;
  if (shape_ == Shape::kArray) field.type.kind = TypeKind::kArray;
  if (shape_ == Shape::kMap) field.type.kind = TypeKind::kMap;
  std::vector<contract::Field>& children = field.type.children;
  for (const Profile& child : children_) {
    children.push_back(child.ToField(shape_ == Shape::kObject ? values_ : 0));
  }
  bool personal = personal_.found() || personal_keys_;
  if (shape_ == Shape::kMap && !children.empty()) {
    // Masked keys would no longer be distinct, so the whole map is masked in their place.
    personal = children[0].pii;
    field.type = contract::MapOf({.type = children[0].type}, children[1]);
  }
  if (personal || (field.type.kind != TypeKind::kBoolean && contract::NamesPersonalData(name_))) {
    MarkPersonal(field);
  }
  return field;
}

void Profile::ListNumbers(contract::Field& field, const std::string& path,
                          std::vector<CountedField>& numbers) const {
  if (cast::IsNumber(field.type.kind)) {
    numbers.push_back({&field, path, scalars_.least_whole_digits(), scalars_.whole_digits()});
  }
  if (field.type.kind == TypeKind::kMap || field.type.children.size() != children_.size()) return;
  for (int i = 0; i < std::ssize(children_); ++i) {
    children_[i].ListNumbers(field.type.children[i], path + contract::ChildSuffix(field.type, i),
                             numbers);
  }
}

}  // namespace lakepact::infer
