#include "front/tables/renamed_keys.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/base/json.h"

namespace lakepact::app {
namespace {

std::string Quoted(const std::string& name) { return ExactJsonText(name); }

// A whole string, or else one character.
std::string_view FirstToken(std::string_view json) {
  if (json.front() != '"') return json.substr(0, 1);
  size_t end = 1;
  while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return json.substr(0, end + 1);
}

bool StartsWithColon(std::string_view json) {
  const size_t next = json.find_first_not_of(" \t\r\n");
  return next != std::string_view::npos && json[next] == ':';
}

// The type of an array's elements or a map's values; else null.
const DataType* ValueTypeOf(const DataType* type) {
  const bool has_values =
      type != nullptr && type->root != TypeRoot::kRow && !type->children.empty();
  return has_values ? &type->children.back().type : nullptr;
}

}  // namespace

RenamedKeys::RenamedKeys(const DataType& type, const std::vector<paimon::TableSchema>& schemas)
    : type_(&type) {
  for (const paimon::TableSchema& schema : schemas) {
    for (const DataField& column : schema.fields) Compare(type, column.type);
  }
}

// Ids are unique in a table, so another column's fields match none.
void RenamedKeys::Compare(const DataType& now, const DataType& then) {
  if (now.root != then.root || now.children.empty()) return;
  if (now.root != TypeRoot::kRow) return Compare(*ValueTypeOf(&now), *ValueTypeOf(&then));
  for (const DataField& field : now.children) {
    const auto same = std::ranges::find(then.children, field.id, &DataField::id);
    if (same == then.children.end()) continue;
    if (same->name != field.name) former_[field.id].insert(Quoted(same->name));
    Compare(field.type, same->type);
  }
}

// The field that `key` stands for. A newer field may have taken a renamed field's former name, and
// text from after that has the renamed field's present name too.
const DataField* RenamedKeys::FieldOf(const DataType& row, const std::string& key,
                                      std::string_view json) const {
  const DataField* named = nullptr;
  const DataField* renamed = nullptr;
  for (const DataField& field : row.children) {
    if (Quoted(field.name) == key) named = &field;
    const auto former = former_.find(field.id);
    if (former != former_.end() && former->second.contains(key)) renamed = &field;
  }
  if (named == nullptr || renamed == nullptr) return named == nullptr ? renamed : named;
  return json.contains(Quoted(renamed->name) + ":") ? named : renamed;
}

std::string RenamedKeys::Apply(std::string_view json) const {
  std::string result;
  // Null stands for a type that is not known.
  std::vector<const DataType*> open = {nullptr};
  const DataType* next = type_;
  for (std::string_view rest = json; !rest.empty();) {
    std::string token(FirstToken(rest));
    rest.remove_prefix(token.size());
    if (token == "{" || token == "[") {
      open.push_back(next);
      next = ValueTypeOf(open.back());
    } else if ((token == "}" || token == "]") && open.size() > 1) {
      open.pop_back();
      next = ValueTypeOf(open.back());
    } else if (token.front() == '"' && StartsWithColon(rest) && open.back() != nullptr &&
               open.back()->root == TypeRoot::kRow) {
      const DataField* const field = FieldOf(*open.back(), token, json);
      next = field == nullptr ? nullptr : &field->type;
      if (field != nullptr) token = Quoted(field->name);
    }
    result += token;
  }
  return result;
}

}  // namespace lakepact::app
