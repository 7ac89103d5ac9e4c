#include "lake/scan/iceberg_scan.h"

#include <arrow/type.h>
#include <utility>

#include "lake/iceberg/read/task_scanner.h"
#include "lake/scan/group_queue.h"
#include "lakepact/iceberg/scan.h"
#include "support/base/text.h"

namespace lakepact::scan {

IcebergScan::IcebergScan(iceberg::Table table, iceberg::SnapshotSelector snapshot)
    : table_(std::move(table)), snapshot_(std::move(snapshot)) {
  const iceberg::Snapshot* const selected = table_.SelectSnapshot(snapshot_);
  if (selected == nullptr) return;
  const auto total = selected->summary.find("total-records");
  if (total != selected->summary.end()) estimated_rows_ = ParseInt64(total->second);
}

std::shared_ptr<arrow::Schema> IcebergScan::schema() const {
  arrow::FieldVector fields;
  for (const iceberg::Field& field : table_.SelectSchema(snapshot_).columns()) {
    fields.push_back(iceberg::ToArrowField(field));
  }
  return arrow::schema(std::move(fields));
}

std::function<IcebergScan::Reader()> IcebergScan::Start(const std::vector<int>& columns,
                                                        const Predicate& filter) const {
  iceberg::ScanPlan plan = PlanScan(table_, {.snapshot = snapshot_, .bound_filter = filter});
  std::vector<iceberg::Field> fields;
  fields.reserve(columns.size());
  for (const int column : columns) fields.push_back(plan.schema.columns()[column]);
  const auto scanner = std::make_shared<iceberg::TaskScanner>(
      table_.fs(), table_.metadata(),
      iceberg::ReadOptions{.schema = plan.schema,
                           .projection = iceberg::Schema(std::move(fields)),
                           .filter = plan.filter,
                           .filter_rows = false},
      /*keep_dictionaries=*/true);
  const size_t count = plan.tasks.size();
  // The table owns the scanner's file system.
  const auto queue = std::make_shared<GroupQueue>(
      count, [table = table_, scanner, tasks = std::move(plan.tasks)](size_t index) {
        return FileGroups::Of(scanner->Open(tasks[index]));
      });
  return [queue] {
    return [queue, cursor = std::make_shared<GroupQueue::Cursor>()] {
      const std::optional<datafile::Batch> batch = queue->Next(*cursor);
      return batch ? batch->rows : nullptr;
    };
  };
}

}  // namespace lakepact::scan
