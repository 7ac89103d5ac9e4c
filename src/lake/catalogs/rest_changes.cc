#include "lake/catalogs/rest_changes.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "lake/iceberg/snapshot_json.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"

namespace lakepact::catalog {
namespace {

using iceberg::Snapshot;
using iceberg::SnapshotRef;
using iceberg::TableMetadata;
using Refs = std::map<std::string, SnapshotRef>;

/// The catalog chooses the entry's own UUID.
constexpr const char* kViewUuidKey = "lakepact.view-uuid";
constexpr const char* kMain = "main";
/// In an update, the schema, spec or order that was added last.
constexpr int kLastAdded = -1;
/// Catalogs refuse a time that is more than a minute before their last change.
constexpr int64_t kMaxStepBackMs = 59'000;

Refs RefsOf(const TableMetadata& table) {
  Refs refs = table.refs;
  if (table.current_snapshot_id) refs[kMain].snapshot_id = *table.current_snapshot_id;
  return refs;
}

std::set<std::string_view> ListsOf(const TableMetadata& table) {
  std::set<std::string_view> lists;
  for (const Snapshot& snapshot : table.snapshots) lists.insert(snapshot.manifest_list);
  return lists;
}

TableMetadata WithoutHistory(TableMetadata view) {
  std::erase_if(view.snapshots,
                [&](const Snapshot& each) { return each.snapshot_id != view.current_snapshot_id; });
  view.refs.clear();
  return view;
}

bool HasCurrentSchemaOf(const TableMetadata& entry, const TableMetadata& view) {
  return entry.FindSchema(entry.current_schema_id)
      ->SameSchema(*view.FindSchema(view.current_schema_id));
}

Json SpecToJson(const TableMetadata& view) {
  return {{"spec-id", view.default_spec_id},
          {"fields", iceberg::PartitionFieldsToJson(*view.FindSpec(view.default_spec_id))}};
}

/// The requirements and updates that lead from an entry to a view.
class Commit {
 public:
  /// An `entry` without schemas is one to create.
  Commit(const TableMetadata& entry, const TableMetadata& view, Holds holds)
      : entry_(entry),
        view_(view),
        holds_(holds),
        schemas_(entry.schemas),
        creates_(entry.schemas.empty()) {}

  std::optional<std::string> Build(const PropertyChanges& properties) {
    if (creates_) Update("assign-uuid", {{"uuid", entry_.table_uuid}});
    if (creates_ || entry_.format_version < view_.format_version) {
      Update("upgrade-format-version", {{"format-version", view_.format_version}});
    }
    // Such a catalog renumbers the fields of a table's first schema. An empty schema goes first, so
    // that the real one keeps the ids that the data files have.
    if (creates_ && holds_ == Holds::kCurrentSnapshot) AddSchema({}, 0);
    const std::vector<Snapshot> missing = MissingSnapshots();
    SetCurrentSchema();
    if (creates_) SetLayout();
    SetProperties(properties);
    // A rebuilt view has new manifest lists under old snapshot ids.
    RemoveSnapshots(/*replaced=*/true);
    AddSnapshots(missing);
    SetRefs(missing);
    RemoveSnapshots(/*replaced=*/false);
    if (updates_.empty()) return std::nullopt;
    return JsonText({{"requirements", Requirements()}, {"updates", updates_}});
  }

 private:
  void Update(const char* action, const Json& members) {
    Json update = {{"action", action}};
    update.update(members);
    updates_.push_back(std::move(update));
  }

  /// Catalogs number schemas themselves, and give equal ones the same id.
  int EnsureSchema(int view_schema_id) {
    const iceberg::Schema* wanted = view_.FindSchema(view_schema_id);
    if (wanted == nullptr) wanted = view_.FindSchema(view_.current_schema_id);
    int next_id = 0;
    for (const iceberg::Schema& schema : schemas_) {
      if (schema.SameSchema(*wanted)) return schema.schema_id();
      next_id = std::max(next_id, schema.schema_id() + 1);
    }
    AddSchema(wanted->columns(), next_id);
    return next_id;
  }

  void AddSchema(std::vector<iceberg::Field> columns, int id) {
    schemas_.emplace_back(std::move(columns), id);
    Update("add-schema",
           {{"schema", iceberg::SchemaToJson(schemas_.back())},
            {"last-column-id", std::max(view_.last_column_id, entry_.last_column_id)}});
  }

  void SetCurrentSchema() {
    const int id = EnsureSchema(view_.current_schema_id);
    if (creates_ || !HasCurrentSchemaOf(entry_, view_)) {
      Update("set-current-schema", {{"schema-id", id}});
    }
  }

  void SetLayout() {
    Update("add-spec", {{"spec", SpecToJson(view_)}});
    Update("set-default-spec", {{"spec-id", kLastAdded}});
    Update("add-sort-order", {{"sort-order", {{"order-id", 0}, {"fields", Json::array()}}}});
    Update("set-default-sort-order", {{"sort-order-id", kLastAdded}});
    Update("set-location", {{"location", view_.location}});
  }

  void SetProperties(const PropertyChanges& changes) {
    if (!changes.removed.empty()) Update("remove-properties", {{"removals", changes.removed}});
    Properties wanted = changes.set;
    std::erase_if(wanted, [&](const auto& property) {
      const auto found = entry_.properties.find(property.first);
      return found != entry_.properties.end() && found->second == property.second;
    });
    if (!wanted.empty()) Update("set-properties", {{"updates", wanted}});
  }

  bool HasRef(const Snapshot& snapshot) const {
    return std::ranges::contains(view_.refs | std::views::values, snapshot.snapshot_id,
                                 &SnapshotRef::snapshot_id);
  }

  /// As the catalog will accept them. Its counters only grow, while a view may be rebuilt or gain
  /// an old snapshot with a tag. Raising a snapshot's numbers changes no row, since readers take
  /// sequence numbers and row ids from the manifest list.
  std::vector<Snapshot> MissingSnapshots() {
    const std::set<std::string_view> held = ListsOf(entry_);
    int64_t sequence = entry_.last_sequence_number;
    int64_t next_row_id = entry_.next_row_id.value_or(0);
    // Where the catalog has let an older snapshot go, sending it again could make it current.
    const Snapshot* const head = view_.CurrentSnapshot();
    const bool has_head = head != nullptr && held.contains(head->manifest_list);
    std::vector<Snapshot> missing;
    for (const Snapshot& snapshot : view_.snapshots) {
      if (held.contains(snapshot.manifest_list) || (has_head && !HasRef(snapshot))) continue;
      Snapshot& sent = missing.emplace_back(snapshot);
      if (sent.schema_id) sent.schema_id = EnsureSchema(*sent.schema_id);
      sequence = sent.sequence_number = std::max(sent.sequence_number, sequence + 1);
      sent.timestamp_ms = std::max(sent.timestamp_ms, entry_.last_updated_ms - kMaxStepBackMs);
      if (sent.first_row_id) {
        sent.first_row_id = std::max(*sent.first_row_id, next_row_id);
        next_row_id = *sent.first_row_id + sent.added_rows.value_or(0);
      }
    }
    return missing;
  }

  void AddSnapshots(const std::vector<Snapshot>& snapshots) {
    for (const Snapshot& snapshot : snapshots) {
      Update("add-snapshot",
             {{"snapshot", iceberg::SnapshotToJson(snapshot, view_.format_version)}});
    }
  }

  /// Each snapshot is removed by an update of its own, as older Java servers demand.
  void RemoveSnapshots(bool replaced) {
    if (holds_ == Holds::kCurrentSnapshot) return;
    const std::set<std::string_view> wanted = ListsOf(view_);
    for (const Snapshot& snapshot : entry_.snapshots) {
      if (wanted.contains(snapshot.manifest_list)) continue;
      if ((view_.FindSnapshot(snapshot.snapshot_id) != nullptr) != replaced) continue;
      Update("remove-snapshots", {{"snapshot-ids", Json::array({snapshot.snapshot_id})}});
    }
  }

  /// `main` comes last, because the catalog dates the commit by the last snapshot that it names.
  void SetRefs(const std::vector<Snapshot>& added) {
    const Refs held = RefsOf(entry_);
    const Refs wanted = RefsOf(view_);
    for (const auto& [name, ref] : held) {
      if (!wanted.contains(name)) Update("remove-snapshot-ref", {{"ref-name", name}});
    }
    const auto set = [&](const std::string& name, const SnapshotRef& ref) {
      const auto old = held.find(name);
      if (old != held.end() && old->second.snapshot_id == ref.snapshot_id &&
          !std::ranges::contains(added, ref.snapshot_id, &Snapshot::snapshot_id)) {
        return;
      }
      Update("set-snapshot-ref", {{"ref-name", name},
                                  {"type", ref.is_tag ? "tag" : "branch"},
                                  {"snapshot-id", ref.snapshot_id}});
    };
    for (const auto& [name, ref] : wanted) {
      if (name != kMain) set(name, ref);
    }
    if (wanted.contains(kMain)) set(kMain, wanted.at(kMain));
  }

  Json Requirements() const {
    Json all = Json::array();
    if (creates_) {
      all.push_back({{"type", "assert-create"}});
      return all;
    }
    all.push_back({{"type", "assert-table-uuid"}, {"uuid", entry_.table_uuid}});
    all.push_back(
        {{"type", "assert-current-schema-id"}, {"current-schema-id", entry_.current_schema_id}});
    all.push_back({{"type", "assert-last-assigned-field-id"},
                   {"last-assigned-field-id", entry_.last_column_id}});
    std::map<std::string, Json> expected;
    for (const auto& [name, ref] : RefsOf(view_)) expected[name] = nullptr;
    for (const auto& [name, ref] : RefsOf(entry_)) expected[name] = ref.snapshot_id;
    for (const auto& [name, id] : expected) {
      all.push_back({{"type", "assert-ref-snapshot-id"}, {"ref", name}, {"snapshot-id", id}});
    }
    return all;
  }

  const TableMetadata& entry_;
  const TableMetadata& view_;
  Holds holds_;
  /// The entry's schemas, and those that this commit adds.
  std::vector<iceberg::Schema> schemas_;
  bool creates_;
  Json updates_ = Json::array();
};

}  // namespace

std::string StageRequest(const std::string& name, const TableMetadata& view) {
  return JsonText({{"name", name},
                   {"location", view.location},
                   {"schema", iceberg::SchemaToJson(*view.FindSchema(view.current_schema_id))},
                   {"partition-spec", SpecToJson(view)},
                   {"stage-create", true},
                   {"properties", {{"format-version", std::to_string(view.format_version)}}}});
}

std::string CreateRequest(const TableMetadata& view, const std::string& staged_uuid,
                          const PropertyChanges& properties, Holds holds) {
  return *UpdateRequest({.table_uuid = staged_uuid}, view, properties, holds);
}

std::optional<std::string> UpdateRequest(const TableMetadata& entry, const TableMetadata& view,
                                         const PropertyChanges& properties, Holds holds) {
  if (holds == Holds::kEverything) return Commit(entry, view, holds).Build(properties);
  return Commit(entry, WithoutHistory(view), holds).Build(properties);
}

PropertyChanges PropertiesOfView(const TableMetadata& view, Properties configured) {
  configured[kViewUuidKey] = view.table_uuid;
  return {.set = std::move(configured)};
}

PropertyChanges PropertiesBetween(const TableMetadata& before, const TableMetadata& after) {
  PropertyChanges changes{.set = after.properties};
  for (const auto& [key, value] : before.properties) {
    if (!after.properties.contains(key)) changes.removed.push_back(key);
  }
  return changes;
}

bool HasSameSpec(const TableMetadata& a, const TableMetadata& b) {
  return *a.FindSpec(a.default_spec_id) == *b.FindSpec(b.default_spec_id);
}

bool CanUpdate(const TableMetadata& entry, const TableMetadata& view) {
  const auto uuid = entry.properties.find(kViewUuidKey);
  return (uuid == entry.properties.end() || uuid->second == view.table_uuid) &&
         HasSameSpec(entry, view);
}

bool Shows(const TableMetadata& entry, const TableMetadata& view) {
  const Snapshot* const shown = entry.CurrentSnapshot();
  return shown != nullptr && shown->snapshot_id == view.current_snapshot_id &&
         shown->manifest_list == view.CurrentSnapshot()->manifest_list &&
         HasCurrentSchemaOf(entry, view);
}

bool HasAlteredSchemaOf(const TableMetadata& entry, const TableMetadata& view) {
  const iceberg::Schema& wanted = *view.FindSchema(view.current_schema_id);
  return entry.current_snapshot_id == view.current_snapshot_id &&
         std::ranges::equal(entry.FindSchema(entry.current_schema_id)->columns(), wanted.columns(),
                            {}, &iceberg::Field::name, &iceberg::Field::name) &&
         std::ranges::none_of(entry.schemas,
                              [&](const auto& each) { return each.SameSchema(wanted); });
}

}  // namespace lakepact::catalog
