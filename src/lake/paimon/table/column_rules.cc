#include "lake/paimon/table/column_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "lake/paimon/table/columns.h"
#include "lake/rows/change_order.h"
#include "support/base/ids.h"
#include "support/base/text.h"

namespace lakepact::table {
namespace {

// The new name of each column that has changed; empty for a dropped one.
using Renames = std::map<std::string, std::string, std::less<>>;

bool IsInteger(TypeRoot root) { return root >= TypeRoot::kTinyInt && root <= TypeRoot::kBigInt; }

bool Lists(const paimon::Options& options, std::string_view key, std::string_view column) {
  const std::string list = paimon::FindOption(options, key).value_or("");
  return std::ranges::contains(Split(list, ','), column, Trim);
}

std::string RenameInList(const std::string& list, const Renames& renames) {
  std::vector<std::string_view> names;
  for (const std::string_view name : Split(list, ',')) {
    const auto renamed = renames.find(Trim(name));
    if (renamed == renames.end()) {
      names.push_back(name);
    } else if (!renamed->second.empty()) {
      names.emplace_back(renamed->second);
    }
  }
  return fmt::to_string(fmt::join(names, ","));
}

// `fields.<column>.<setting>` under the column's new name; empty if it was dropped.
std::string RenameInKey(const std::string& key, const Renames& renames) {
  constexpr std::string_view kPrefix = "fields.";
  const size_t dot = key.rfind('.');
  if (!key.starts_with(kPrefix) || dot < kPrefix.size()) return key;
  const auto renamed = renames.find(key.substr(kPrefix.size(), dot - kPrefix.size()));
  if (renamed == renames.end()) return key;
  if (renamed->second.empty()) return "";
  return fmt::format("{}{}{}", kPrefix, renamed->second, key.substr(dot));
}

void CollectIds(const std::vector<DataField>& fields, std::set<std::string>& ids) {
  for (const DataField& field : fields) {
    if (!field.name.empty()) ids.insert(fmt::to_string(field.id));
    CollectIds(field.type.children, ids);
  }
}

bool IsStaleNote(const std::string& key, const std::set<std::string>& ids) {
  if (!key.starts_with(kNotePrefix)) return false;
  const size_t end = key.find_first_not_of("0123456789", kNotePrefix.size());
  return !ids.contains(key.substr(kNotePrefix.size(), end - kNotePrefix.size()));
}

}  // namespace

bool Promotes(const DataType& from, const DataType& to) {
  if (IsInteger(from.root)) return IsInteger(to.root) && from.root < to.root;
  if (from.root == TypeRoot::kFloat) return to.root == TypeRoot::kDouble;
  if (from.root != to.root) return false;
  if (from.root == TypeRoot::kDecimal) {
    return from.scale == to.scale && from.precision < to.precision;
  }
  return (from.root == TypeRoot::kVarChar || from.root == TypeRoot::kVarBinary) &&
         from.length < to.length;
}

std::string_view PinnedAs(const paimon::TableSchema& schema, std::string_view column) {
  if (std::ranges::contains(schema.primary_keys, column)) return "in the primary key";
  for (const PartitionColumn& each : paimon::PartitionColumnsOf(schema)) {
    if (each.name == column || each.source == column) return "a partition column";
  }
  return Lists(schema.options, "bucket-key", column) ? "in the bucket key" : "";
}

bool IsSequenceField(const paimon::TableSchema& schema, std::string_view column) {
  return Lists(schema.options, kSequenceField, column) || Lists(schema.options, kOrderBy, column);
}

void FollowColumns(const paimon::TableSchema& before, paimon::TableSchema& after) {
  Renames renames;
  for (const DataField& old : before.fields) {
    const auto now = std::ranges::find(after.fields, old.id, &DataField::id);
    const std::string name = now == after.fields.end() ? "" : now->name;
    if (name != old.name) renames[old.name] = name;
  }
  std::set<std::string> ids;
  CollectIds(after.fields, ids);
  paimon::Options options;
  for (const auto& [key, value] : after.options) {
    const std::string new_key = RenameInKey(key, renames);
    const bool is_list = key.ends_with(".columns") || key == kSequenceField || key == kOrderBy;
    const std::string new_value = is_list ? RenameInList(value, renames) : value;
    if (new_key.empty() || IsStaleNote(key, ids) || (new_value.empty() && !value.empty())) continue;
    options[new_key] = new_value;
  }
  after.options = std::move(options);
}

bool Succeed(const paimon::TableSchema& before, paimon::TableSchema& schema) {
  if (paimon::SerializeSchema(schema) == paimon::SerializeSchema(before)) return false;
  schema.id = before.id + 1;
  schema.time_millis = std::max(NowMillis(), before.time_millis.value_or(0));
  return true;
}

void AppendField(DataField field, std::vector<DataField>& siblings, int& highest_field_id) {
  paimon::TableSchema one;
  DefineColumns({std::move(field)}, one);
  highest_field_id = paimon::AssignFieldIds(one.fields, highest_field_id + 1);
  siblings.push_back(std::move(one.fields.front()));
}

}  // namespace lakepact::table
