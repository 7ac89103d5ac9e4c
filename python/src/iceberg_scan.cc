#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>
#include <utility>

#include "call.h"
#include "front/tables/table_plan.h"
#include "lake/iceberg/read/task_scanner.h"
#include "rows.h"
#include "support/cloud/storage.h"

namespace lakepact::python {
namespace {

using iceberg::FileScanTask;
using iceberg::Schema;
using iceberg::Table;

// A snapshot, a filter and a projection of one version of a table.
class IcebergScan {
 public:
  IcebergScan(Table table, std::optional<int64_t> snapshot, std::optional<std::string> ref,
              std::optional<int64_t> as_of_ms, const std::optional<std::string>& filter)
      : table_(std::move(table)),
        snapshot_{snapshot, std::move(ref), as_of_ms},
        schema_(table_.SelectSchema(snapshot_)) {
    if (filter) filter_ = Bind(iceberg::Expression::Parse(*filter), schema_);
  }

  Schema schema() const { return schema_; }

  std::optional<int64_t> snapshot_id() const {
    const iceberg::Snapshot* const snapshot = table_.SelectSnapshot(snapshot_);
    return snapshot == nullptr ? std::nullopt : std::optional(snapshot->snapshot_id);
  }

  std::vector<FileScanTask> Plan(int64_t split_size) const {
    return Call([&](const Cancelled&) {
      return PlanScan(table_,
                      {.snapshot = snapshot_, .bound_filter = filter_, .split_size = split_size})
          .tasks;
    });
  }

  Rows Read(std::vector<FileScanTask> tasks, const Schema& projection) const {
    const auto scanner = std::make_shared<const iceberg::TaskScanner>(
        table_.fs(), table_.metadata(),
        iceberg::ReadOptions{.schema = schema_, .projection = projection, .filter = filter_});
    // The table owns the scanner's file system.
    const auto produce = [table = table_, scanner, tasks = std::move(tasks)](
                             const Cancelled& cancelled, const Rows::Consumer& consume) {
      for (const FileScanTask& task : tasks) {
        const auto batches = scanner->Open(task).ReadAll();
        while (true) {
          if (cancelled) ThrowCancelled();
          const auto batch = batches->Next();
          if (!batch) break;
          if (!consume(batch->rows)) return;
        }
      }
    };
    return {scanner->schema(), produce};
  }

 private:
  Table table_;
  iceberg::SnapshotSelector snapshot_;
  Schema schema_;
  Predicate filter_;
};

}  // namespace

void BindIcebergScan(nb::module_& module) {
  nb::class_<Table>(module, "IcebergTable")
      .def_prop_ro("metadata_path", &Table::metadata_path)
      .def_prop_ro("format_version",
                   [](const Table& table) { return table.metadata().format_version; })
      .def_prop_ro("schema", [](const Table& table) { return table.SelectSchema({}); })
      .def_prop_ro("specs", [](const Table& table) { return table.metadata().partition_specs; })
      .def_prop_ro("properties", [](const Table& table) { return table.metadata().properties; });
  module.def("open_iceberg",
             [](const std::string& table, const std::string& warehouse, bool relocate) {
               return Call([&](const Cancelled&) {
                 return app::OpenIceberg(cloud::Storage(), {table, warehouse, relocate});
               });
             });
  nb::class_<IcebergScan>(module, "IcebergScan")
      .def(nb::init<Table, std::optional<int64_t>, std::optional<std::string>,
                    std::optional<int64_t>, const std::optional<std::string>&>(),
           nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def_prop_ro("schema", &IcebergScan::schema)
      .def_prop_ro("snapshot_id", &IcebergScan::snapshot_id)
      .def("plan", &IcebergScan::Plan)
      .def("read", &IcebergScan::Read);
}

}  // namespace lakepact::python
