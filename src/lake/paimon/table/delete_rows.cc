#include "lake/paimon/table/delete_rows.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <roaring/roaring64map.hh>
#include <utility>

#include "lake/paimon/lsm/copy_without.h"
#include "lake/paimon/lsm/rewrite.h"
#include "lake/paimon/table/key_change.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/table/run_commit.h"
#include "lake/scan/table_scan.h"
#include "support/base/parallel.h"

namespace lakepact::table {
namespace {

// Calls `visit(batch, rows)` on several threads, and returns how many rows matched. The batches
// also have the columns `also`.
int64_t ForEachMatch(const Binding& binding, const std::optional<paimon::Snapshot>& snapshot,
                     const RowSelection& selection, const std::vector<std::string>& also,
                     const std::function<void(scan::ScanBatch&, const columnar::Rows&)>& visit) {
  scan::ScanOptions options{.filter = selection.pruning};
  for (int i = 0; i < std::ssize(binding.schema.fields); ++i) {
    const DataField& field = binding.schema.fields[i];
    if (std::ranges::contains(selection.columns, i) || std::ranges::contains(also, field.name)) {
      options.fields.push_back(field);
    }
  }
  std::atomic<int64_t> count = 0;
  const scan::TableScan table(binding.store, binding.schema, snapshot);
  table.Start(std::move(options)).ForEach([&](scan::ScanBatch& found) {
    const columnar::Rows rows = selection.matching(*found.batch.rows);
    count += std::ssize(rows);
    if (!rows.empty()) visit(found, rows);
  });
  return count;
}

DeleteResult DeleteKeys(const Binding& binding, const RowSelection& selection) {
  const KeyPlan plan(binding, {});
  KeyChange change(plan, /*overwrite=*/false, plan.binding.store.LatestSnapshot());
  Chunker tombstones(plan.memory_limit,
                     [&](arrow::RecordBatchVector chunk) { change.Add(std::move(chunk)); });
  std::vector<std::string> columns = TombstoneColumns(binding.schema);
  columns.append_range(binding.schema.partition_keys);
  const int64_t count = ForEachMatch(
      binding, change.base(), selection, columns,
      [&](scan::ScanBatch& found, const columnar::Rows& rows) {
        const BatchPtr deletes =
            TombstonesOf(binding.schema, plan.layout, *TakeRows(*found.batch.rows, rows));
        tombstones.Add(WithBuckets(*deletes, std::vector(rows.size(), found.file->bucket)));
      });
  if (count == 0) return {};
  tombstones.Flush();
  const CommitResult result =
      CommitFilesOfRun(binding, change.Finish(), {}, [&](bool keep) { change.KeepFiles(keep); });
  return {.snapshot_id = result.snapshot_id, .rows = count};
}

std::vector<int64_t> CountKeptAndDeleted(const datafile::RowPositions& deleted) {
  std::vector<int64_t> counts;
  uint64_t next = 0;
  for (const uint64_t row : deleted) {
    if (counts.empty() || row > next)
      counts.insert(counts.end(), {static_cast<int64_t>(row - next), 0});
    ++counts.back();
    next = row + 1;
  }
  return counts;
}

// Removes the files unless they are kept.
struct Copies {
  Copies(const paimon::DataFiles& table, size_t count) : data(table), files(count) {}
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  ~Copies() {
    for (size_t i = 0; i < files.size() && !are_kept; ++i) lsm::RemoveFiles(data, files[i]);
  }

  const paimon::DataFiles& data;
  /// Each victim has copies of its own, so that its rows stay in their order.
  std::vector<std::vector<paimon::ManifestEntry>> files;
  bool are_kept = false;
};

paimon::CommitRequest Replace(const paimon::Store& store, const std::vector<RowsInFile>& victims,
                              const Copies& copies) {
  paimon::CommitRequest request;
  RowNote note;
  for (size_t i = 0; i < victims.size(); ++i) {
    request.deleted.push_back(victims[i].entry);
    RowNote::Move& move = note.moves.emplace_back(victims[i].entry.file.file_name);
    move.kept_and_deleted = CountKeptAndDeleted(*victims[i].rows);
    for (const paimon::ManifestEntry& entry : copies.files[i]) {
      move.to.push_back(entry.file.file_name);
      request.added.push_back(entry);
    }
  }
  AttachNote(store, note, request);
  return request;
}

std::vector<RowsInFile> FindVictims(const Binding& binding, const RowSelection& selection) {
  std::mutex mutex;
  std::map<const paimon::ManifestEntry*, std::shared_ptr<datafile::RowPositions>> masks;
  std::vector<RowsInFile> victims;
  ForEachMatch(binding, binding.store.LatestSnapshot(), selection, {},
               [&](scan::ScanBatch& found, const columnar::Rows& rows) {
                 const columnar::ArrayPtr all = found.batch.Positions();
                 const auto& positions = static_cast<const arrow::Int64Array&>(*all);
                 const std::scoped_lock lock(mutex);
                 std::shared_ptr<datafile::RowPositions>& mask = masks[found.file];
                 if (!mask) {
                   mask = std::make_shared<datafile::RowPositions>();
                   victims.push_back({*found.file, mask});
                 }
                 for (const int32_t row : rows)
                   mask->add(static_cast<uint64_t>(positions.Value(row)));
               });
  return victims;
}

}  // namespace

DeleteResult DeleteAt(const paimon::Store& store, const paimon::TableSchema& schema,
                      const std::vector<RowsInFile>& victims) {
  if (victims.empty()) return {};
  const Binding binding = Binding::Of(store, schema);
  const paimon::DataFiles data(store, schema);
  Copies copies(data, victims.size());
  ParallelFor(victims.size(), [&](size_t i) {
    copies.files[i] = lsm::CopyWithout(data, victims[i].entry, *victims[i].rows);
  });
  DeleteResult result;
  for (const RowsInFile& victim : victims) {
    result.rows += static_cast<int64_t>(victim.rows->cardinality());
  }
  result.snapshot_id =
      CommitFilesOfRun(binding, Replace(store, victims, copies), {}, [&](bool keep) {
        copies.are_kept = keep;
      }).snapshot_id;
  return result;
}

DeleteResult DeleteRows(const paimon::Store& store, const paimon::TableSchema& schema,
                        const RowSelection& selection) {
  const Binding binding = Binding::Of(store, schema);
  const bool has_key = !schema.primary_keys.empty();
  if (has_key && paimon::IgnoresDeletes(schema.options)) {
    throw Error(codes::kUnsupported, "cannot delete from a table that has ignore-delete=true",
                "unset the option with: lakepact table alter");
  }
  DeleteResult result;
  paimon::RedoIfStale(schema, [&] {
    result = has_key ? DeleteKeys(binding, selection)
                     : DeleteAt(store, schema, FindVictims(binding, selection));
  });
  return result;
}

}  // namespace lakepact::table
