#include "run/cluster/table_files.h"

#include <fmt/format.h>

#include "lakepact/iceberg/codec.h"

namespace lakepact::distributed {
namespace {

const iceberg::PartitionSpec& SpecOf(const iceberg::Table& table, int id) {
  if (const iceberg::PartitionSpec* const spec = table.metadata().FindSpec(id)) return *spec;
  throw Error(codes::kCorrupt,
              fmt::format("{} has no partition spec {}", table.metadata_path(), id));
}

}  // namespace

EncodedTask EncodeTask(const iceberg::FileScanTask& task, const iceberg::Table& table) {
  EncodedTask encoded;
  for (const iceberg::FileScanTask& group :
       SplitTaskBySpec(task, table.metadata().partition_specs)) {
    const int id = group.file->spec_id;
    encoded.emplace_back(id, EncodeFileScanTask(group, SpecOf(table, id), table.SelectSchema({}),
                                                table.metadata().format_version));
  }
  return encoded;
}

iceberg::FileScanTask DecodeTask(const EncodedTask& task, const iceberg::Table& table) {
  std::vector<iceberg::FileScanTask> groups;
  for (const auto& [id, bytes] : task) {
    groups.push_back(DecodeFileScanTask(bytes, SpecOf(table, id), table.SelectSchema({}),
                                        table.metadata().format_version));
  }
  return iceberg::RejoinTask(groups);
}

}  // namespace lakepact::distributed
