#include "lake/paimon/lsm/copy_without.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <optional>
#include <roaring/roaring64map.hh>
#include <utility>

#include "formats/parquet/stored_groups.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/lsm/run_writer.h"

namespace lakepact::lsm {
namespace {

constexpr int64_t kWriterMemory = int64_t{128} << 20;

bool LosesRows(const datafile::Group& group, const datafile::RowPositions& dropped) {
  const auto first = static_cast<uint64_t>(group.first_row);
  return dropped.rank(first + group.rows - 1) > (first == 0 ? 0 : dropped.rank(first - 1));
}

// The batches have the key's columns, and then the rows' kinds.
KeySummary SummarizeKeys(datafile::BatchStream& batches) {
  KeySummary summary;
  while (const std::optional<datafile::Batch> batch = batches.Next()) {
    const arrow::RecordBatch& rows = *batch->rows;
    std::vector<int> key(rows.num_columns() - 1);
    std::ranges::generate(key, [next = 0]() mutable { return next++; });
    if (summary.first.empty()) summary.first = KeyAt(rows, key, 0);
    summary.last = KeyAt(rows, key, rows.num_rows() - 1);
    const auto* kinds = rows.column_data(rows.num_columns() - 1)->GetValues<int8_t>(1);
    summary.retractions += std::count_if(kinds, kinds + rows.num_rows(), IsRetraction);
  }
  return summary;
}

void CopyRows(const paimon::DataFiles& data, const paimon::ManifestEntry& entry,
              const datafile::RowPositions& dropped, RunWriter& writer) {
  const paimon::TableSchema& schema = data.schema();
  const auto layout = schema.primary_keys.empty() ? std::nullopt : std::optional(Layout(schema));
  const paimon::FileReader rows =
      data.Open(entry, {.fields = layout ? layout->row_fields() : schema.fields,
                        .deleted = std::make_shared<datafile::RowPositions>(dropped),
                        .keep_dictionaries = true});
  std::optional<datafile::StoredGroups> stored;
  if (entry.file.file_name.ends_with(".parquet")) {
    stored.emplace(data.store().fs(), data.paths().FilePath(entry), writer.encoder());
    if (stored->groups().size() != rows.group_count()) stored.reset();
  }
  std::optional<paimon::FileReader> keys;
  // If the key is one column, the bounds of that column in a row group are its first and last key,
  // so the keys need not be read.
  const bool bounds_tell = layout && layout->key_fields().size() == 1 &&
                           !MayHaveRetractions(entry.file) &&
                           layout->key_fields().front().type.root != TypeRoot::kFloat &&
                           layout->key_fields().front().type.root != TypeRoot::kDouble;
  if (stored && layout && !bounds_tell) {
    std::vector<DataField> fields = layout->key_fields();
    fields.push_back(paimon::ValueKindField());
    keys = data.Open(entry, {.fields = std::move(fields)});
  }
  for (size_t i = 0; i < rows.group_count(); ++i) {
    std::optional<datafile::RowGroup> whole;
    if (stored && !LosesRows(stored->groups()[i], dropped)) whole = stored->Take(i);
    if (whole) {
      KeySummary summary = keys ? SummarizeKeys(*keys->ReadGroup(i)) : KeySummary();
      if (bounds_tell) summary = {{whole->columns.front().min}, {whole->columns.front().max}};
      writer.WriteEncoded(*std::move(whole), std::move(summary));
      continue;
    }
    const auto stream = rows.ReadGroup(i);
    while (const std::optional<datafile::Batch> batch = stream->Next()) writer.Write(batch->rows);
  }
}

}  // namespace

std::vector<paimon::ManifestEntry> CopyWithout(const paimon::DataFiles& data,
                                               const paimon::ManifestEntry& entry,
                                               const datafile::RowPositions& dropped) {
  if (std::cmp_equal(dropped.cardinality(), entry.file.row_count)) return {};
  const bool keeps_deletes = HoldsKeptDeletes(entry.file);
  RunWriter writer(data.store(), keeps_deletes ? ForKeptDeletes(data.schema()) : data.schema(),
                   {.partition = entry.partition,
                    .bucket = entry.bucket,
                    .total_buckets = entry.total_buckets,
                    .level = entry.file.level,
                    .from_compaction = entry.file.file_source == 1},
                   kWriterMemory);
  CopyRows(data, entry, dropped, writer);
  std::vector<paimon::ManifestEntry> copies = writer.Finish();
  for (paimon::ManifestEntry& copy : copies) {
    // A delete whose sequence number is not a clock reading takes its age from its file, so the
    // copy keeps the file's creation time.
    if (copy.file.delete_row_count > 0) copy.file.creation_time = entry.file.creation_time;
  }
  return copies;
}

}  // namespace lakepact::lsm
