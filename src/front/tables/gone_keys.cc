#include "front/tables/gone_keys.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <compare>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/upkeep/references.h"
#include "lake/rows/change_order.h"
#include "lake/scan/table_scan.h"
#include "support/base/parallel.h"
#include "support/columnar/values.h"

namespace lakepact::app {
namespace {

using columnar::Rows;

constexpr auto kVersionColumns = std::to_array<std::string_view>(
    {"_sk", "effective_to", "is_current", "_version", "_change_reason"});

// Whether this is an scd2 table. Runs store an option that says so. A table from before that is
// recognised by the usual names of the columns that scd2 fills. If those were changed, it needs an
// end and a flag, and a start that was never among the columns which runs checked in their input.
bool IsDimension(const paimon::Store& store, const paimon::TableSchema& schema) {
  if (paimon::FindOption(schema.options, table::kHistoryOption)) return true;
  const auto has = [&](std::string_view name) {
    return std::ranges::contains(schema.fields, name, &DataField::name);
  };
  const DataField& start =
      *std::ranges::find(schema.fields, schema.primary_keys.back(), &DataField::name);
  const auto count = [&](TypeRoot root) {
    return std::ranges::count(schema.fields, root, [](const auto& each) { return each.type.root; });
  };
  if (count(start.type.root) < 2) return false;
  if (std::ranges::count_if(kVersionColumns, has) >= 3) return true;
  if (count(TypeRoot::kBoolean) == 0) return false;
  const std::vector<table::RunRecord> records = table::RunLog(store).All();
  const auto was_checked = [&](const std::string& column) {
    const std::string rule = fmt::format("\"{}.", column);
    return std::ranges::any_of(
        records, [&](const table::RunRecord& each) { return each.committed.note.contains(rule); });
  };
  return was_checked(schema.primary_keys.front()) && !was_checked(start.name);
}

std::vector<paimon::ManifestEntry> AllFiles(const paimon::Store& store) {
  std::vector<upkeep::Root> roots = upkeep::SnapshotRoots(store);
  roots.append_range(upkeep::TagRoots(store));
  std::set<std::string> seen;
  std::vector<paimon::ManifestEntry> files;
  for (const upkeep::Root& root : roots) {
    for (const paimon::ManifestFileMeta& manifest : upkeep::AllManifests(store, root)) {
      if (!seen.insert(manifest.file_name).second) continue;
      for (paimon::ManifestEntry& entry : store.ReadEntries({&manifest, 1})) {
        if (seen.insert(entry.file.file_name).second) files.push_back(std::move(entry));
      }
    }
  }
  std::ranges::sort(files, std::greater(), [](const auto& each) { return each.file.file_size; });
  return files;
}

class Versions {
 public:
  Versions(const paimon::Store& store, const paimon::TableSchema& schema,
           const RealCondition& condition, const KeySet& keys)
      : data_(store, schema), condition_(condition), keys_(keys), pruning_(keys.Pruning()) {
    std::vector<int> key = table::ColumnIndexes(schema.fields, schema.primary_keys);
    std::ranges::sort(key);
    for (const int column : columnar::Union(key, condition.columns())) {
      fields_.push_back(schema.fields[column]);
    }
    if (keys.fields().size() < key.size()) start_ = schema.primary_keys.back();
  }

  struct Newest {
    lsm::Key rank;
    bool is_selected = true;
  };

  struct Member {
    bool has_unselected = false;
    /// Among all stored rows, and among those that readers see.
    std::optional<Newest> stored;
    std::optional<Newest> visible;

    bool is_gone() const { return visible.value_or(stored.value_or(Newest())).is_selected; }
  };

  // Reads every stored file. The table is merged, to learn which rows readers see, only if some key
  // has both selected and unselected rows.
  std::unordered_map<std::string, Member> Read() && {
    const std::vector<paimon::ManifestEntry> files = AllFiles(data_.store());
    const int workers = std::ssize(files) > int64_t{2} * CoreCount() ? 1 : CoreCount();
    ParallelFor(files.size(), [&](size_t i) { ReadFile(files[i], workers); });
    if (std::ranges::any_of(std::views::values(members_), &Member::has_unselected)) {
      scan::TableScan(data_.store(), data_.schema(), data_.store().LatestSnapshot())
          .Start({.fields = fields_, .filter = pruning_})
          .ForEach([&](const scan::ScanBatch& read) { Note(*read.batch.rows, /*visible=*/true); });
    }
    return std::move(members_);
  }

 private:
  void ReadFile(const paimon::ManifestEntry& entry, int workers) {
    if (!data_.FileMightMatch(entry, pruning_)) return;
    paimon::FileReadOptions options{.fields = fields_};
    options.filter = pruning_;
    options.fields.push_back(paimon::SequenceNumberField());
    options.fields.push_back(paimon::ValueKindField());
    try {
      const paimon::FileReader file = data_.Open(entry, std::move(options));
      // Both readers have the same groups, unless a change of type has turned one's filter off.
      const paimon::FileReader keys =
          data_.Open(entry, {.fields = keys_.fields(), .filter = pruning_});
      const bool same_groups = keys.group_count() == file.group_count();
      const auto read_group = [&](size_t group) {
        if (same_groups && !HasAKey(*keys.ReadGroup(group))) return;
        const auto batches = file.ReadGroup(group);
        while (const auto batch = batches->Next()) Note(*batch->rows, /*visible=*/false);
      };
      ParallelFor(file.group_count(), read_group, workers);
    } catch (const Error& error) {
      if (error.code() != codes::kNotFound) throw;
    }
  }

  bool HasAKey(datafile::BatchStream& batches) const {
    while (const auto batch = batches.Next()) {
      if (!keys_.Find(*batch->rows).empty()) return true;
    }
    return false;
  }

  void Note(const arrow::RecordBatch& all, bool visible) {
    const Rows found = keys_.Find(all);
    if (found.empty()) return;
    const auto rows = table::TakeRows(all, found);
    const Rows selected = condition_.Test(*rows).matching;
    const std::vector<std::string> names = keys_.NamesOf(all, found);
    const int kinds = rows->num_columns() - 1;
    std::vector<int> order;
    if (!start_.empty()) order.push_back(rows->schema()->GetFieldIndex(start_));
    if (!visible) order.push_back(kinds - 1);
    const std::scoped_lock lock(mutex_);
    for (int32_t row = 0; row < std::ssize(names); ++row) {
      Member& member = members_[names[row]];
      Newest version{lsm::KeyAt(*rows, order, row), std::ranges::binary_search(selected, row)};
      member.has_unselected |= !version.is_selected;
      if (!visible && !version.is_selected &&
          lsm::IsRetraction(rows->column_data(kinds)->GetValues<int8_t>(1)[row])) {
        continue;
      }
      std::optional<Newest>& newest = visible ? member.visible : member.stored;
      if (!newest || std::is_gt(lsm::CompareKeys(version.rank, newest->rank))) {
        newest = std::move(version);
      }
    }
  }

  paimon::DataFiles data_;
  const RealCondition& condition_;
  const KeySet& keys_;
  Predicate pruning_;
  std::vector<DataField> fields_;
  /// In an scd2 table, the column that orders a member's versions.
  std::string start_;
  std::mutex mutex_;
  std::unordered_map<std::string, Member> members_;
};

}  // namespace

std::vector<DataField> MemberKey(const paimon::Store& store, const paimon::TableSchema& schema) {
  std::vector<DataField> fields;
  for (const int column : table::ColumnIndexes(schema.fields, schema.primary_keys)) {
    fields.push_back(schema.fields[column]);
  }
  if (fields.size() > 1 && IsDimension(store, schema)) fields.pop_back();
  return fields;
}

bool KeepGoneKeys(const paimon::Store& store, const paimon::TableSchema& schema,
                  const RealCondition& condition, KeySet& keys) {
  if (keys.empty()) return false;
  bool has_other_rows = false;
  for (const auto& [name, member] : Versions(store, schema, condition, keys).Read()) {
    if (member.is_gone()) {
      has_other_rows |= member.has_unselected;
    } else {
      keys.Remove(name);
    }
  }
  return has_other_rows;
}

}  // namespace lakepact::app
