#include "table/delete_rows.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <roaring/roaring64map.hh>
#include <utility>

#include "base/parallel.h"
#include "scan/table_scan.h"
#include "table/append_files.h"
#include "table/key_change.h"
#include "table/key_rows.h"
#include "table/row_note.h"
#include "table/run_commit.h"

namespace lakepact::table {
namespace {

// Calls `visit(batch, rows)` on several threads, and returns how many rows matched. The batches
// also have the columns `also`.
int64_t ForEachMatch(const Binding& binding, const std::optional<paimon::Snapshot>& snapshot,
                     const RowSelection& selection, const std::vector<std::string>& also,
                     const std::function<void(scan::ScanBatch&, const columnar::Rows&)>& visit) {
  scan::ScanOptions options{.filter = selection.pruning};
  for (int i = 0; i < std::ssize(binding.schema.fields); ++i) {
    const paimon::DataField& field = binding.schema.fields[i];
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

struct Victim {
  paimon::ManifestEntry entry;
  std::shared_ptr<datafile::RowMask> rows = std::make_shared<datafile::RowMask>();
};

std::vector<int64_t> CountKeptAndDeleted(const datafile::RowMask& deleted) {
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

void CopySurvivors(const paimon::DataFiles& table, const Victim& victim, AppendFiles& copies) {
  if (std::cmp_equal(victim.rows->cardinality(), victim.entry.file.row_count)) return;
  const auto stream =
      table.Open(victim.entry, {.fields = table.schema().fields, .deleted = victim.rows}).ReadAll();
  while (const std::optional<datafile::Batch> batch = stream->Next()) copies.Add(*batch->rows);
  copies.Finish();
}

paimon::CommitRequest Replace(const paimon::Store& store, const std::vector<Victim>& victims,
                              const std::deque<AppendFiles>& copies) {
  paimon::CommitRequest request;
  RowNote note;
  for (size_t i = 0; i < victims.size(); ++i) {
    request.deleted.push_back(victims[i].entry);
    RowNote::Move& move = note.moves.emplace_back(victims[i].entry.file.file_name);
    move.kept_and_deleted = CountKeptAndDeleted(*victims[i].rows);
    for (paimon::ManifestEntry& entry : copies[i].Request(/*overwrite=*/false).added) {
      move.to.push_back(entry.file.file_name);
      request.added.push_back(std::move(entry));
    }
  }
  AttachNote(store, note, request);
  return request;
}

DeleteResult RewriteFiles(const Binding& binding, const RowSelection& selection) {
  std::mutex mutex;
  std::map<const paimon::ManifestEntry*, size_t> numbers;
  std::vector<Victim> victims;
  const int64_t count =
      ForEachMatch(binding, binding.store.LatestSnapshot(), selection, {},
                   [&](scan::ScanBatch& found, const columnar::Rows& rows) {
                     const columnar::ArrayPtr all = found.batch.Positions();
                     const auto& positions = static_cast<const arrow::Int64Array&>(*all);
                     const std::scoped_lock lock(mutex);
                     const auto [number, is_new] = numbers.try_emplace(found.file, victims.size());
                     if (is_new) victims.push_back({.entry = *found.file});
                     datafile::RowMask& mask = *victims[number->second].rows;
                     for (const int32_t row : rows)
                       mask.add(static_cast<uint64_t>(positions.Value(row)));
                   });
  if (count == 0) return {};
  const paimon::DataFiles table(binding.store, binding.schema);
  // Each file has copies of its own, so that its rows stay in their order.
  std::deque<AppendFiles> copies;
  const WriteOptions options{.memory_limit = WriteOptions().memory_limit / CoreCount()};
  for (size_t i = 0; i < victims.size(); ++i) copies.emplace_back(binding, options);
  ParallelFor(victims.size(), [&](size_t i) { CopySurvivors(table, victims[i], copies[i]); });
  const auto keep_files = [&](bool keep) {
    for (AppendFiles& files : copies) files.KeepFiles(keep);
  };
  const CommitResult result =
      CommitFilesOfRun(binding, Replace(binding.store, victims, copies), {}, keep_files);
  return {.snapshot_id = result.snapshot_id, .rows = count};
}

}  // namespace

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
    result = has_key ? DeleteKeys(binding, selection) : RewriteFiles(binding, selection);
  });
  return result;
}

}  // namespace lakepact::table
