#include "front/tables/table_plan.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "lake/views/iceberg/options.h"
#include "lakepact/diagnostic.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using iceberg::DataFilePtr;
using iceberg::FileScanTask;
using iceberg::PruningCounts;

std::string FindView(FileSystem& fs, const IcebergSource& source) {
  const std::string warehouse = source.warehouse.empty() ? "warehouse" : source.warehouse;
  const size_t dot = source.table.find('.');
  const std::string database = dot == std::string::npos ? "default" : source.table.substr(0, dot);
  const std::string name = source.table.substr(dot + 1);
  const std::string folder = io::Join(warehouse, fmt::format("{}.db/{}", database, name));
  for (const bool in_table_folder : {false, true}) {
    std::string view = publish::ViewDirectory(folder, {.in_table_folder = in_table_folder});
    if (fs.Stat(view)) return view;
  }
  if (fs.Stat(folder)) {
    throw Error(codes::kNotFound, fmt::format("{}.{} has no Iceberg view", database, name),
                "a run publishes one unless metadata.iceberg.storage is disabled");
  }
  throw Error(codes::kNotFound, fmt::format("{} has no table {}.{}", warehouse, database, name),
              "give --warehouse, or the path of an Iceberg table or its metadata file");
}

int64_t TotalBytes(const iceberg::ScanPlan& scan) {
  int64_t total = 0;
  for (const FileScanTask& task : scan.tasks) {
    if (__builtin_add_overflow(total, task.length, &total)) return INT64_MAX;
  }
  return total;
}

std::string CountsText(std::string_view kind, const PruningCounts& counts) {
  return fmt::format(
      "{0} manifests: {1} of {2} read\n"
      "{0} files: {3} of {4} kept; pruned: {5} by manifest, {6} by partition, {7} by bounds\n",
      kind, counts.manifests - counts.manifests_pruned, counts.manifests, counts.files_kept(),
      counts.files, counts.files_pruned_by_manifest, counts.files_pruned_by_partition,
      counts.files_pruned_by_bounds);
}

std::string TaskText(const iceberg::Table& table, const FileScanTask& task) {
  std::string text = fmt::format("{}  bytes {}+{}\n", Printable(table.Locate(task.file->file_path)),
                                 task.start, task.length);
  const auto add = [&](std::string_view kind, const std::vector<DataFilePtr>& files) {
    for (const DataFilePtr& file : files) {
      text += fmt::format("  {}: {}\n", kind, Printable(table.Locate(file->file_path)));
    }
  };
  add("position deletes", task.position_deletes);
  add("equality deletes", task.equality_deletes);
  add("deletion vector", task.deletion_vectors);
  return text;
}

Json CountsJson(const PruningCounts& counts) {
  return {{"manifests", counts.manifests},
          {"manifests_pruned", counts.manifests_pruned},
          {"files", counts.files},
          {"files_kept", counts.files_kept()},
          {"files_pruned_by_manifest", counts.files_pruned_by_manifest},
          {"files_pruned_by_partition", counts.files_pruned_by_partition},
          {"files_pruned_by_bounds", counts.files_pruned_by_bounds}};
}

Json TaskJson(const iceberg::Table& table, const FileScanTask& task) {
  const auto paths = [&](const std::vector<DataFilePtr>& files) {
    Json array = Json::array();
    for (const DataFilePtr& file : files) array.push_back(table.Locate(file->file_path));
    return array;
  };
  return {{"path", table.Locate(task.file->file_path)},
          {"start", task.start},
          {"length", task.length},
          {"spec_id", task.file->spec_id},
          {"file_records", task.file->record_count},
          {"position_deletes", paths(task.position_deletes)},
          {"equality_deletes", paths(task.equality_deletes)},
          {"deletion_vectors", paths(task.deletion_vectors)}};
}

}  // namespace

iceberg::Table OpenIceberg(FileSystem& fs, const IcebergSource& source) {
  const bool is_path = source.table.contains('/') || source.table.contains(".metadata.json") ||
                       (source.warehouse.empty() && fs.Stat(source.table));
  return iceberg::Table::Open(fs, is_path ? source.table : FindView(fs, source),
                              {.relocate = source.relocate});
}

TablePlan PlanTable(FileSystem& fs, const IcebergSource& source,
                    const iceberg::ScanOptions& options) {
  const iceberg::Table table = OpenIceberg(fs, source);
  return {table, iceberg::PlanScan(table, options)};
}

void RenderText(const TablePlan& plan, bool with_tasks, const TextSink& write) {
  const iceberg::ScanPlan& scan = plan.scan;
  if (with_tasks && !scan.tasks.empty()) {
    for (const FileScanTask& task : scan.tasks) write(TaskText(plan.table, task));
    write("\n");
  }
  write(fmt::format("metadata: {}\nsnapshot: {}\n", Printable(plan.table.metadata_path()),
                    scan.snapshot_id ? std::to_string(*scan.snapshot_id) : "none"));
  write(CountsText("data", scan.data));
  if (scan.deletes.manifests > 0) write(CountsText("delete", scan.deletes));
  write(fmt::format("tasks: {}, over {} bytes\n", scan.tasks.size(), TotalBytes(scan)));
}

void RenderJson(const TablePlan& plan, bool with_tasks, const TextSink& write) {
  const iceberg::ScanPlan& scan = plan.scan;
  std::string summary =
      JsonText({{"iceberg_metadata", plan.table.metadata_path()},
                {"snapshot_id", scan.snapshot_id ? Json(*scan.snapshot_id) : Json()},
                {"schema_id", scan.schema.schema_id()},
                {"data", CountsJson(scan.data)},
                {"deletes", CountsJson(scan.deletes)},
                {"task_count", scan.tasks.size()},
                {"bytes", TotalBytes(scan)}});
  if (!with_tasks) return write(summary + '\n');
  summary.back() = ',';
  write(summary + R"("tasks":[)");
  const char* separator = "\n";
  for (const FileScanTask& task : scan.tasks) {
    write(std::exchange(separator, ",\n") + JsonText(TaskJson(plan.table, task)));
  }
  write("]}\n");
}

}  // namespace lakepact::app
