#include "sinks/target/stored_partitions.h"

#include <arrow/array/array_base.h>
#include <roaring/roaring64map.hh>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/table/binding.h"
#include "lake/scan/plan.h"
#include "sinks/target/data_file.h"
#include "sinks/target/file_set.h"
#include "sources/files/files.h"
#include "support/base/text.h"
#include "support/columnar/values.h"

namespace lakepact::target {
namespace {

// An overwrite is a way to replace a damaged file, so the damage must not stop it.
int64_t UnlessDamaged(int64_t fallback, const std::function<int64_t()>& count) {
  try {
    return count();
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt && error.code() != codes::kNotFound) throw;
    return fallback;
  }
}

int64_t CountLiveRows(const paimon::DataFiles& files, const scan::PlannedFile& file) {
  const int64_t stored = file.entry.file.row_count;
  return UnlessDamaged(stored, [&] {
    const auto hidden = scan::TakeMask(files, file);
    return stored - (hidden ? static_cast<int64_t>(hidden->cardinality()) : 0);
  });
}

int64_t CountFileRows(const std::string& path) {
  return UnlessDamaged(0, [&] {
    const auto file = source::OpenFiles(LocalFileSystem(), {path});
    const auto scan = file->StartScan({});
    const auto reader = scan->NewReader();
    int64_t rows = 0;
    for (source::Batch batch; reader->Next(batch); batch = {}) rows += batch.rows;
    return rows;
  });
}

void Add(std::vector<Datum> values, std::function<int64_t()> counter, StoredPartitions& all) {
  StoredPartition& partition = all[datafile::PartitionKey(values)];
  partition.values = std::move(values);
  partition.counters.push_back(std::move(counter));
}

}  // namespace

StoredPartitions ListPartitions(const table::Table& table) {
  const table::Binding& binding = table.binding();
  const std::optional<paimon::Snapshot> snapshot = binding.store.LatestSnapshot();
  StoredPartitions all;
  if (!snapshot) return all;
  const paimon::DataFiles files(binding.store, binding.schema);
  for (scan::PlannedFile& planned : scan::PlanFiles(files, *snapshot, {})) {
    auto values = paimon::DeserializeRow(planned.entry.partition, binding.paths.partition_types());
    Add(
        std::move(values),
        [files, file = std::move(planned)] { return CountLiveRows(files, file); }, all);
  }
  return all;
}

StoredPartitions ListPartitions(const Destination& files, const paimon::TableSchema& schema) {
  const FileSet set(files.path, files.format,
                    AsciiLower(files.path).ends_with(ExtensionOf(files.format)), schema);
  StoredPartitions all;
  for (const FileSet::File& file : set.List()) {
    if (!file.is_data) continue;
    std::vector<Datum> values;
    for (const ArrayPtr& value : set.PartitionOf(file)) {
      values.push_back(columnar::DatumAt(*value, 0));
    }
    Add(std::move(values), [path = set.PathOf(file)] { return CountFileRows(path); }, all);
  }
  return all;
}

}  // namespace lakepact::target
