#pragma once

#include <string>
#include <vector>

#include "lakepact/iceberg/manifest.h"
#include "lakepact/iceberg/scan.h"
#include "support/memory_file_system.h"

namespace lakepact::iceberg {

inline PartitionField By(int source_id, std::string_view transform, int field_id = 1000) {
  return {source_id, field_id, "p" + std::to_string(field_id), Transform::Parse(transform)};
}

/// The metadata of a table at /t, in memory. It has no data files.
class TestTable {
 public:
  explicit TestTable(const Schema& schema, std::vector<PartitionSpec> specs = {PartitionSpec()})
      : metadata{.format_version = 3,
                 .location = "/t",
                 .schemas = {schema},
                 .partition_specs = std::move(specs)} {}

  /// A manifest of files with one spec and content.
  ManifestFile& Add(int64_t sequence_number, const std::vector<ManifestEntry>& entries) {
    const DataFile& first = entries.at(0).data_file;
    ManifestWriter writer({.format_version = 3,
                           .content = first.content == FileContent::kData
                                          ? ManifestContent::kData
                                          : ManifestContent::kDeletes,
                           .schema = metadata.schemas.back(),
                           .spec = *metadata.FindSpec(first.spec_id),
                           .snapshot_id = sequence_number,
                           .sequence_number = sequence_number,
                           .compression = "null"});
    for (const ManifestEntry& entry : entries) writer.Add(entry);
    return manifests.emplace_back(writer.Finish(fs, NewPath()));
  }
  ManifestFile& Add(int64_t sequence_number, const DataFile& file) {
    return Add(sequence_number, std::vector<ManifestEntry>{{.data_file = file}});
  }

  /// Snapshot N has all manifests so far, and the time 1000 N.
  Table Commit() {
    const auto id = static_cast<int64_t>(metadata.snapshots.size()) + 1;
    metadata.snapshots.push_back({.snapshot_id = id,
                                  .parent_snapshot_id = metadata.current_snapshot_id,
                                  .timestamp_ms = 1000 * id,
                                  .manifest_list = NewPath(),
                                  .schema_id = metadata.current_schema_id});
    metadata.current_snapshot_id = id;
    WriteManifestList(fs, metadata.snapshots.back().manifest_list, manifests,
                      {.format_version = 3});
    fs.Put("/t/metadata/v" + std::to_string(id) + ".metadata.json", metadata.ToJson());
    return Table::Open(fs, "/t");
  }

  testing::MemoryFileSystem fs;
  TableMetadata metadata;
  std::vector<ManifestFile> manifests;

 private:
  std::string NewPath() { return "/t/metadata/" + std::to_string(++files_) + ".avro"; }

  int files_ = 0;
};

}  // namespace lakepact::iceberg
