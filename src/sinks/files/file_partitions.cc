#include "sinks/files/file_partitions.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "support/base/percent.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

// The column of each level of `column=value` folders.
std::vector<std::string> ColumnsOfFolders(FileSystem& fs, std::string path) {
  std::vector<std::string> columns;
  if (const std::optional<FileInfo> info = fs.Stat(path); !info || !info->is_directory) return {};
  const auto is_partition = [](const FileInfo& entry) {
    return entry.is_directory && io::BaseName(entry.path).contains('=');
  };
  while (true) {
    const std::vector<FileInfo> entries = fs.List(path);
    const auto folder = std::ranges::find_if(entries, is_partition);
    if (folder == entries.end()) return columns;
    path = folder->path;
    const std::string_view name = io::BaseName(path);
    columns.push_back(PercentDecode(name.substr(0, name.find('='))));
  }
}

}  // namespace

table::PartitionColumns PartitionFiles(FileSystem& fs, const std::string& path,
                                       const table::Definition& definition) {
  const std::vector<DataField>& fields = definition.fields;
  const std::vector<std::string>& terms = definition.partition_keys;
  table::PartitionColumns columns = table::PlanPartitions(terms, fields);
  if (columns.empty()) return columns;
  const std::vector<std::string> folders = ColumnsOfFolders(fs, path);
  for (size_t i = 0; i < std::min(columns.size(), folders.size()); ++i) {
    table::PartitionColumn& column = columns[i];
    if (terms[i] != column.source) continue;
    if (folders[i] == column.source) column = {.name = folders[i], .source = folders[i]};
    const DataType& type = fields[FindField(fields, column.source).value()].type;
    for (const table::Period period : table::kCalendarPeriods) {
      if (!IsTimestamp(type) && (type.root != TypeRoot::kDate || period == table::Period::kHour)) {
        continue;
      }
      const table::PartitionTerm term{column.source, period};
      table::PartitionColumn other = table::PlanPartitions({term.Text()}, fields).front();
      if (other.name == folders[i]) column = std::move(other);
    }
  }
  return columns;
}

}  // namespace lakepact::sink
