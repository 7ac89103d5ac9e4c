#include "lake/scan/table_scan.h"

#include <fmt/format.h>
#include <roaring/roaring64map.hh>
#include <utility>

#include "lake/paimon/hold.h"
#include "lake/scan/group_queue.h"
#include "lake/scan/plan.h"
#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"

namespace lakepact::scan {
namespace {

paimon::TableSchema Readable(paimon::TableSchema schema) {
  CheckReadable(schema);
  return schema;
}

}  // namespace

class Scan::Queue {
 public:
  Queue(paimon::DataFiles files, std::vector<PlannedFile> plan, ScanOptions options)
      : files_(std::move(files)),
        plan_(std::move(plan)),
        options_(std::move(options)),
        groups_(plan_.size(), [this](size_t index) { return Open(plan_[index]); }) {}

  std::optional<ScanBatch> Next(GroupQueue::Cursor& cursor) {
    std::optional<datafile::Batch> batch = groups_.Next(cursor);
    if (!batch) return std::nullopt;
    return ScanBatch{&plan_[cursor.file].entry, *std::move(batch)};
  }

 private:
  FileGroups Open(const PlannedFile& file) const {
    auto positions = TakeDeleteVector(files_, file);
    if (positions && std::cmp_equal(positions->cardinality(), file.entry.file.row_count)) return {};
    return FileGroups::Of(
        files_.Open(file.entry, {.fields = options_.fields,
                                 .deleted = std::move(positions),
                                 .filter = options_.filter,
                                 .keep_dictionaries = options_.keep_dictionaries}));
  }

  paimon::DataFiles files_;
  std::vector<PlannedFile> plan_;
  ScanOptions options_;
  GroupQueue groups_;
};

Scan::Reader Scan::NewReader() const {
  return [queue = queue_, cursor = std::make_shared<GroupQueue::Cursor>()] {
    return queue->Next(*cursor);
  };
}

void Scan::ForEach(const std::function<void(ScanBatch&)>& consume) const {
  RunWorkers(CoreCount(), [&](int /*worker*/, const std::atomic<bool>& failed) {
    const Reader read = NewReader();
    while (!failed) {
      std::optional<ScanBatch> batch = read();
      if (!batch) return;
      consume(*batch);
    }
  });
}

TableScan TableScan::Open(const paimon::Store& store, const paimon::Version& version) {
  // The snapshot is read first, so that the schema is never older than it.
  std::optional<paimon::Snapshot> snapshot = paimon::FindVersion(store, version);
  std::optional<paimon::TableSchema> schema = snapshot && !version.is_latest()
                                                  ? store.ReadSchema(snapshot->schema_id)
                                                  : store.LatestSchema();
  if (!schema) throw Error(codes::kNotFound, fmt::format("there is no table at {}", store.root()));
  paimon::RefuseIfHeld(*schema);
  return {store, *std::move(schema), std::move(snapshot)};
}

TableScan::TableScan(paimon::Store store, paimon::TableSchema schema,
                     std::optional<paimon::Snapshot> snapshot)
    : files_(std::move(store), Readable(std::move(schema))), snapshot_(std::move(snapshot)) {}

Scan TableScan::Start(ScanOptions options) const {
  std::vector<PlannedFile> plan;
  if (snapshot_) plan = PlanFiles(files_, *snapshot_, options.filter);
  return Scan(std::make_shared<Scan::Queue>(files_, std::move(plan), std::move(options)));
}

int64_t TableScan::CountRows() const {
  if (!snapshot_) return 0;
  int64_t rows = 0;
  for (const PlannedFile& file : PlanFiles(files_, *snapshot_, {})) {
    rows += file.entry.file.row_count;
    if (const auto positions = TakeDeleteVector(files_, file))
      rows -= static_cast<int64_t>(positions->cardinality());
  }
  return rows;
}

}  // namespace lakepact::scan
