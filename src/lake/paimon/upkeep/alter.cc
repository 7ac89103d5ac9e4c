#include "lake/paimon/upkeep/alter.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/features.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/upkeep/expire.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/rows/change_order.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/publish.h"
#include "support/base/text.h"
#include "support/secrets/secrets.h"

namespace lakepact::upkeep {
namespace {

// These say where a row lies, or which of a key's versions counts.
constexpr auto kFixedOptions = std::to_array<std::string_view>(
    {"bucket", "bucket-key", "data-file.path-directory", "data-file.thin-mode", "num-levels",
     "partition", "partition.default-name", "partition.legacy-name", "path",
     "sequence.field.sort-order"});

// These say where the Iceberg view is, and how it is numbered.
constexpr auto kViewOptions = std::to_array<std::string_view>(
    {"metadata.iceberg.storage", "metadata.iceberg.storage-location", publish::kFreshnessKey});

constexpr int kDropped = -1;

[[noreturn]] void Refuse(std::string message, std::string hint = {}) {
  throw Error(codes::kInvalidArgument, std::move(message), std::move(hint));
}

struct Column {
  DataField* field = nullptr;
  std::string_view pinned;
};

class ColumnEditor {
 public:
  explicit ColumnEditor(const paimon::TableSchema& before)
      : before_(before), row_{.root = TypeRoot::kRow, .children = before.fields} {}

  void Apply(const Alteration& alteration, paimon::TableSchema& schema) {
    Index("", row_, "");
    for (const auto& [path, type] : alteration.widened) Widen(path, type);
    for (const std::string& path : alteration.made_nullable) MakeNullable(path);
    for (const auto& [path, name] : alteration.renamed) Named(path, "rename").name = name;
    for (const std::string& path : alteration.dropped) {
      if (table::IsSequenceField(before_, path)) {
        Refuse(fmt::format("cannot drop \"{}\": it orders the table's changes", path));
      }
      Named(path, "drop").id = kDropped;
    }
    RemoveDropped(row_);
    for (const DataField& field : alteration.added) Add(field, schema.highest_field_id);
    schema.fields = std::move(row_.children);
  }

 private:
  void Index(const std::string& parent, DataType& type, std::string_view pinned) {
    if (&type == &row_) columns_.clear();
    for (size_t i = 0; i < type.children.size(); ++i) {
      const std::string path = table::ChildPath(parent, type, i);
      Column column{&type.children[i], &type == &row_ ? table::PinnedAs(before_, path) : pinned};
      if (i == 0 && (type.root == TypeRoot::kMap || type.root == TypeRoot::kMultiset)) {
        column.pinned = "a map's key";
      }
      columns_.emplace(path, column);
      Index(path, type.children[i].type, column.pinned);
    }
  }

  Column Find(const std::string& path) const {
    if (const auto found = columns_.find(path); found != columns_.end()) return found->second;
    std::vector<std::string_view> paths;
    paths.reserve(columns_.size());
    for (const auto& [other, column] : columns_) paths.emplace_back(other);
    Refuse(fmt::format("the table has no column \"{}\"", path), SuggestOneOf(path, paths));
  }

  DataField& Unpinned(const std::string& path, std::string_view verb) const {
    const Column column = Find(path);
    if (column.pinned.empty()) return *column.field;
    Refuse(fmt::format("cannot {} \"{}\": it is {}", verb, path, column.pinned),
           "`lakepact table copy` makes a table with another key, order or partitioning");
  }

  DataField& Named(const std::string& path, std::string_view verb) const {
    DataField& field = Unpinned(path, verb);
    if (field.name.empty()) Refuse(fmt::format("cannot {} \"{}\": it is no field", verb, path));
    return field;
  }

  void Widen(const std::string& path, DataType wider) const {
    const DataType& type = Find(path).field->type;
    wider.nullable = type.nullable;
    if (ToString(wider) == ToString(type)) return;
    if (!table::Promotes(type, wider)) {
      Refuse(
          fmt::format("cannot change \"{}\" from {} to {}", path, ToString(type), ToString(wider)),
          "widen an integer, FLOAT to DOUBLE, a decimal's precision, or a VARCHAR's length");
    }
    Unpinned(path, "widen").type = std::move(wider);
  }

  void MakeNullable(const std::string& path) const {
    const Column column = Find(path);
    if (column.pinned != "a partition column") Unpinned(path, "allow nulls in");
    column.field->type.nullable = true;
  }

  static void RemoveDropped(DataType& type) {
    std::erase_if(type.children, [](const DataField& field) { return field.id == kDropped; });
    for (DataField& child : type.children) RemoveDropped(child.type);
  }

  void Add(DataField field, int& highest_field_id) {
    Index("", row_, "");
    if (columns_.contains(field.name)) {
      Refuse(fmt::format("the table has a column \"{}\" already", field.name));
    }
    if (!field.type.nullable) {
      Refuse(fmt::format("cannot add \"{}\" as NOT NULL: the table's rows have no value for it",
                         field.name),
             "leave out NOT NULL");
    }
    DataType* parent = &row_;
    if (const size_t dot = field.name.rfind('.'); dot != std::string::npos) {
      const std::string path = field.name.substr(0, dot);
      parent = &Unpinned(path, "add a field to").type;
      if (parent->root != TypeRoot::kRow) Refuse(fmt::format("\"{}\" is no ROW", path));
      field.name.erase(0, dot + 1);
    }
    table::AppendField(std::move(field), parent->children, highest_field_id);
  }

  const paimon::TableSchema& before_;
  DataType row_;
  std::map<std::string, Column> columns_;
};

void CheckOptionChange(const std::string& key, const paimon::Options& before,
                       const paimon::Options& after, bool has_rows) {
  const std::optional<std::string> old = paimon::FindOption(before, key);
  if (old == paimon::FindOption(after, key)) return;
  if (key.starts_with(table::kNotePrefix) || std::ranges::contains(kFixedOptions, key)) {
    Refuse(
        fmt::format("the table option {} cannot change, since the table's files depend on it", key),
        "make a copy with it: lakepact table copy DB.NAME NEW --option KEY=VALUE");
  }
  if (key.starts_with(paimon::kMaskingOption) || key == table::CheckOption(table::Secret::kSalt) ||
      key == table::CheckOption(table::Secret::kKey)) {
    Refuse(
        fmt::format("the table option {} cannot change, since the stored values depend on it", key),
        "change a mask or the key with: lakepact table mask");
  }
  if (key == paimon::kHoldOption) Refuse(fmt::format("only lakepact sets the option {}", key));
  if (!has_rows) return;
  // Java would skip the tombstones that are stored, and show the rows that they hide.
  if (key.ends_with("ignore-delete") && paimon::BoolOption(after, key, false)) {
    Refuse(fmt::format("turning {} on could bring deleted rows back", key));
  }
  if (publish::HasView(before) && std::ranges::contains(kViewOptions, key)) {
    Refuse(fmt::format("the table option {} cannot change once the view is published", key),
           "Iceberg readers would be left with a stale view; `lakepact table copy --option` makes "
           "a table with another");
  }
  if (key == "metadata.iceberg.format-version" &&
      paimon::IntOption(after, key, 2) < paimon::IntOption(before, key, 2)) {
    Refuse("the Iceberg view's format version cannot be lowered");
  }
}

// A new `sequence.field` would be applied to the versions that are stored, and could bring back
// rows that were replaced or deleted.
void DeferOrderToWrites(const paimon::Options& before, paimon::Options& after) {
  const std::optional<std::string> columns = paimon::FindOption(after, table::kSequenceField);
  if (!columns || columns == paimon::FindOption(before, table::kSequenceField)) return;
  after.erase(table::kSequenceField);
  after[table::kOrderBy] = *columns;
}

void ChangeOptions(const Alteration& alteration, bool has_rows, paimon::TableSchema& schema,
                   Diagnostics& findings) {
  if (alteration.set.empty() && alteration.unset.empty()) return;
  const bool has_key = !schema.primary_keys.empty();
  const paimon::Options before = publish::ToUserOptions(schema.options, has_key);
  paimon::Options after = before;
  for (const std::string& key : alteration.unset) {
    if (after.erase(key) > 0) continue;
    table::RefuseMisspeltOption(key);
    findings.Add({.code = codes::kNotFound,
                  .severity = Severity::kWarning,
                  .message = fmt::format("the table option {} is not set", key)});
  }
  for (const auto& [key, value] : publish::ToUserOptions(alteration.set, false)) after[key] = value;
  if (has_key) DeferOrderToWrites(before, after);
  for (const auto& [key, value] : before) CheckOptionChange(key, before, after, has_rows);
  for (const auto& [key, value] : after) CheckOptionChange(key, before, after, has_rows);
  // For its warnings.
  table::NewTableOptions(alteration.set, findings);
  schema.options = publish::ToStoredOptions(after, has_key);
}

paimon::TableSchema Altered(const paimon::Store& store, const paimon::TableSchema& before,
                            const Alteration& alteration, Diagnostics& findings) {
  paimon::TableSchema schema = before;
  ColumnEditor(before).Apply(alteration, schema);
  table::CheckNames(schema.fields);
  table::FollowColumns(before, schema);
  ChangeOptions(alteration, store.LatestSnapshotId().has_value(), schema, findings);
  // Turning a feature off would leave files that were written with it.
  paimon::CheckFeatures(before);
  table::Binding::Of(store, schema);
  const Retention checked(schema.options);
  const paimon::UpkeepSettings checked_too(schema.options);
  publish::ValidateTable(store.fs(), store.root(), schema.fields, schema.options);
  return schema;
}

}  // namespace

std::optional<int64_t> Alter(const paimon::Store& store, const Alteration& alteration,
                             Diagnostics& findings) {
  std::optional<int64_t> id;
  paimon::RedoIfStale(store.LatestSchema().value(), [&] {
    const paimon::TableSchema before = store.LatestSchema().value();
    Diagnostics warnings;
    paimon::TableSchema schema = Altered(store, before, alteration, warnings);
    if (table::Succeed(before, schema)) {
      // Without `sequence.field`, readers would choose among a key's versions differently. So a
      // full compaction first leaves only the version that the old order chose.
      if (before.options.contains(table::kSequenceField) &&
          !schema.options.contains(table::kSequenceField)) {
        lsm::Compact(store, /*full=*/true);
      }
      if (!paimon::CreateTable(store, schema)) {
        throw Error(codes::kStaleCommit, "another writer changed the schema");
      }
      id = schema.id;
    }
    for (const Diagnostic& warning : warnings.all()) findings.Add(warning);
  });
  return id;
}

}  // namespace lakepact::upkeep
