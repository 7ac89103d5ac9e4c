#include "lake/paimon/table/stored_rows.h"

#include <arrow/record_batch.h>
#include <deque>
#include <utility>

#include "lake/paimon/lsm/file_stream.h"
#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/scan/table_scan.h"
#include "support/base/parallel.h"

namespace lakepact::table {
namespace {

// The newest record of each key in `files`, which are of one bucket.
lsm::RunStream NewestRecords(const paimon::DataFiles& data, const lsm::Layout& layout,
                             const lsm::Entries& files) {
  std::deque<lsm::KeyedFile> keyed;
  lsm::KeyedFiles all;
  all.reserve(files.size());
  for (const auto* entry : files) all.push_back(&keyed.emplace_back(*entry, layout));
  lsm::SortByFirstKey(all);
  const auto options = [&layout](size_t) {
    return paimon::FileReadOptions{.fields = layout.row_fields()};
  };
  std::vector<lsm::RunStream> runs;
  for (const lsm::KeyedFiles& run : lsm::SplitIntoRuns(all)) {
    runs.push_back(lsm::ReadChain(data, {.files = lsm::EntriesOf(run), .options = options}));
  }
  return lsm::Merge(std::move(runs), {.order = layout.order()});
}

void ReadNewestOf(const paimon::DataFiles& data, const lsm::Layout& layout,
                  const std::vector<paimon::ManifestEntry>& live, const Consumer& consume) {
  std::vector<lsm::Entries> buckets;
  for (auto& [bucket, files] : lsm::GroupByBucket(live)) buckets.push_back(std::move(files));
  ParallelFor(buckets.size(), [&](size_t i) {
    const lsm::RunStream records = NewestRecords(data, layout, buckets[i]);
    while (const BatchPtr rows = records()) consume(rows);
  });
}

// Files without retractions are skipped. A row in such a file may supersede a remembered row. But
// then that row is either live, so that the caller gets it too, or a later retraction hides both.
void ReadRemembered(const paimon::DataFiles& data, const lsm::Layout& layout,
                    const paimon::Snapshot& snapshot, const Consumer& consume) {
  std::vector<paimon::ManifestEntry> live = data.store().LiveEntries(snapshot);
  std::erase_if(live, [](const auto& entry) { return !lsm::MayHaveRetractions(entry.file); });
  ReadNewestOf(data, layout, live, [&](const BatchPtr& rows) {
    const std::span<const int8_t> kinds = KindsOf(layout, *rows);
    std::vector<int32_t> remembered;
    for (int32_t row = 0; row < std::ssize(kinds); ++row) {
      if (kinds[row] == std::to_underlying(lsm::RowKind::kUpdateBefore)) remembered.push_back(row);
    }
    if (!remembered.empty()) consume(TakeRows(*rows, remembered));
  });
}

}  // namespace

void ReadStoredRows(const paimon::Store& store, const paimon::TableSchema& schema,
                    const std::optional<paimon::Snapshot>& snapshot, const Consumer& consume) {
  if (!snapshot) return;
  const lsm::Layout layout(schema);
  scan::TableScan(store, schema, snapshot)
      .Start({.fields = layout.row_fields()})
      .ForEach([&](scan::ScanBatch& found) { consume(found.batch.rows); });
  ReadRemembered(paimon::DataFiles(store, schema), layout, *snapshot, consume);
}

void ReadNewestRecords(const paimon::Store& store, const paimon::TableSchema& schema,
                       const paimon::Snapshot& snapshot, const Consumer& consume) {
  ReadNewestOf(paimon::DataFiles(store, schema), lsm::Layout(schema), store.LiveEntries(snapshot),
               consume);
}

}  // namespace lakepact::table
