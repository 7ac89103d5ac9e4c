// Links: lake/iceberg/scan
//
// For bench/plan.py. `driver-plan FOLDER FILES` writes the metadata of a large table. Without
// arguments, it answers each line of JSON by planning a scan and reporting what that took.

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

#include "lakepact/iceberg/bounds.h"
#include "lakepact/iceberg/manifest.h"
#include "lakepact/iceberg/scan.h"
#include "support/base/calendar.h"
#include "support/base/json.h"
#include "support/base/parallel.h"

namespace lakepact::iceberg {
namespace {

constexpr int64_t kFilesPerManifest = 5'000;
constexpr int64_t kDays = 1'000;
constexpr int32_t kFirstDay = 19'723;  // 2024-01-01
constexpr int64_t kCustomers = 1'000'000;
constexpr int kTimeId = 1;
constexpr int kCustomerId = 2;

Schema Orders() {
  using enum TypeId;
  const std::vector<std::pair<const char*, TypeId>> columns = {
      {"ordered_at", kTimestamp}, {"customer_id", kLong}, {"order_id", kLong}, {"sku", kString},
      {"quantity", kInt},         {"price", kDouble},     {"city", kString},   {"shipped", kDate},
      {"weight", kDouble},        {"store_id", kInt}};
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const auto& [name, type] : columns) {
    fields.push_back({static_cast<int>(fields.size()) + 1, name, {type}});
  }
  return Schema(fields);
}

/// A file holds one day, and a tenth of the customers.
std::pair<Datum, Datum> Bounds(const Field& column, int32_t day, std::mt19937_64& random) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  if (column.id == kTimeId) {
    const int64_t start = day * kMicrosPerDay;
    return {start + below(kMicrosPerSecond), start + kMicrosPerDay - 1 - below(kMicrosPerSecond)};
  }
  const int64_t low = below(kCustomers);
  const int64_t high = low + (column.id == kCustomerId ? kCustomers / 10 : below(kCustomers));
  switch (column.type.id) {
    case TypeId::kLong:
      return {low, high};
    case TypeId::kInt:
      return {static_cast<int32_t>(low % 10), static_cast<int32_t>(10 + high % 1000)};
    case TypeId::kDate:
      return {day, static_cast<int32_t>(day + below(30))};
    case TypeId::kDouble:
      return {static_cast<double>(low) / 100, static_cast<double>(high) / 100};
    default:
      return {fmt::format("item-{:07}", low), fmt::format("item-{:07}", high)};
  }
}

DataFile MakeFile(const Schema& schema, int32_t day, std::mt19937_64& random) {
  const auto rows = static_cast<int64_t>(500'000 + random() % 1'000'000);
  DataFile file{
      .file_path = fmt::format("/warehouse/sales/orders/data/day={}/00000-0-{:016x}{:016x}"
                               "-00001.parquet",
                               FormatDate(day), random(), random()),
      .partition = {day},
      .record_count = rows,
      .file_size_in_bytes = rows * 60,
      .split_offsets = std::vector<int64_t>{4},
      .sort_order_id = 0};
  for (auto* counts :
       {&file.column_sizes, &file.value_counts, &file.null_value_counts, &file.nan_value_counts}) {
    counts->emplace();
  }
  file.lower_bounds.emplace();
  file.upper_bounds.emplace();
  for (const Field& column : schema.columns()) {
    const auto [lower, upper] = Bounds(column, day, random);
    file.column_sizes->emplace_back(column.id, rows + random() % (rows * 8));
    file.value_counts->emplace_back(column.id, rows);
    file.null_value_counts->emplace_back(column.id, column.id > 6 ? random() % 1000 : 0);
    if (column.type.id == TypeId::kDouble) file.nan_value_counts->emplace_back(column.id, 0);
    file.lower_bounds->emplace_back(column.id, SerializeBound(lower));
    file.upper_bounds->emplace_back(column.id, SerializeBound(upper));
  }
  return file;
}

void Generate(const std::string& folder, int64_t files) {
  FileSystem& fs = LocalFileSystem();
  const ManifestOptions options{.schema = Orders(),
                                .spec = {.fields = {{.source_id = kTimeId,
                                                     .name = "day",
                                                     .transform = Transform::Parse("day")}}},
                                .snapshot_id = 1,
                                .sequence_number = 1};
  std::vector<ManifestFile> manifests((files + kFilesPerManifest - 1) / kFilesPerManifest);
  ParallelFor(manifests.size(), [&](size_t index) {
    std::mt19937_64 random(index);
    ManifestWriter writer(options);
    const int64_t first = static_cast<int64_t>(index) * kFilesPerManifest;
    for (int64_t n = first; n < std::min(files, first + kFilesPerManifest); ++n) {
      const auto day = static_cast<int32_t>(kFirstDay + n * kDays / files);
      writer.Add({.snapshot_id = 1, .data_file = MakeFile(options.schema, day, random)});
    }
    manifests[index] = writer.Finish(fs, fmt::format("{}/metadata/m{}.avro", folder, index));
  });
  const std::string list = folder + "/metadata/snap-1.avro";
  WriteManifestList(fs, list, manifests, {.snapshot_id = 1, .sequence_number = 1});
  const TableMetadata table{.table_uuid = "5f0c7a52-3b7e-4d1a-9c64-0e2b8f6a1d37",
                            .location = folder,
                            .last_sequence_number = 1,
                            .last_updated_ms = 1,
                            .last_column_id = options.schema.highest_field_id(),
                            .schemas = {options.schema},
                            .partition_specs = {options.spec},
                            .last_partition_id = kFirstPartitionFieldId,
                            .current_snapshot_id = 1,
                            .snapshots = {{.snapshot_id = 1,
                                           .sequence_number = 1,
                                           .timestamp_ms = 1,
                                           .manifest_list = list,
                                           .summary = {{"operation", "append"}},
                                           .schema_id = 0}}};
  fs.Put(folder + "/metadata/v1.metadata.json", table.ToJson());
}

Json TimePlan(const Json& request) {
  ScanOptions options{.column_stats = request.at("stats").get<bool>()};
  if (request.contains("since")) {
    options.filter = Expression::Parse(fmt::format("ordered_at >= '{}' AND customer_id = {}",
                                                   request.at("since").get<std::string>(),
                                                   request.at("customer").get<int64_t>()));
  }
  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  const ScanPlan plan =
      PlanScan(Table::Open(LocalFileSystem(), request.at("metadata").get<std::string>()), options);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  int64_t bytes = 0;
  for (const FileScanTask& task : plan.tasks) bytes += task.length;
  return {{"tasks", plan.tasks.size()},
          {"bytes", bytes},
          {"stats", !plan.tasks.empty() && plan.tasks.front().file->lower_bounds.has_value()},
          {"wall_ns", static_cast<int64_t>(wall.count() * 1e9)},
          {"cpu_ns", static_cast<int64_t>(cpu * 1e9)}};
}

}  // namespace
}  // namespace lakepact::iceberg

int main(int argc, char** argv) try {
  using lakepact::Json;
  if (argc == 3) {
    lakepact::iceberg::Generate(argv[1], std::stoll(argv[2]));
    return 0;
  }
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << Json{{"result", lakepact::iceberg::TimePlan(Json::parse(line))}} << '\n'
              << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
