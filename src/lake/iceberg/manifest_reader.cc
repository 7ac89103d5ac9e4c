#include "lake/iceberg/manifest_reader.h"

#include <utility>

#include "formats/avro/container.h"
#include "lake/iceberg/data_file_avro.h"
#include "lake/iceberg/manifest_ids.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

void DecodeEntry(avro::Value record, const DataFileDecoder& files, ManifestEntry& entry,
                 StoredStats& stats) {
  record.Fields([&](const avro::Field& field, avro::Value value) {
    if (field.id == entry_ids::kStatus.id) {
      entry.status = DecodeEnum(value, EntryStatus::kDeleted, "status");
    } else if (field.id == entry_ids::kSnapshotId.id) {
      entry.snapshot_id = value.Long();
    } else if (field.id == entry_ids::kSequenceNumber.id) {
      entry.sequence_number = value.Long();
    } else if (field.id == entry_ids::kFileSequenceNumber.id) {
      entry.file_sequence_number = value.Long();
    } else if (field.id == entry_ids::kDataFile.id) {
      files.Decode(value, entry.data_file, &stats);
    }
  });
  if (entry.data_file.file_path.empty()) avro::ThrowCorrupt("an entry has no file path");
}

void InheritFromManifest(const ManifestFile& manifest, std::optional<int64_t>& next_row_id,
                         ManifestEntry& entry) {
  DataFile& file = entry.data_file;
  file.spec_id = manifest.partition_spec_id;
  if (!entry.snapshot_id) entry.snapshot_id = manifest.added_snapshot_id;
  // Everything in a manifest of version 1 has the sequence number 0.
  if (entry.status == EntryStatus::kAdded || manifest.sequence_number == 0) {
    if (!entry.sequence_number) entry.sequence_number = manifest.sequence_number;
    if (!entry.file_sequence_number) entry.file_sequence_number = manifest.sequence_number;
  }
  if (next_row_id && !file.first_row_id && entry.is_live() && file.content == FileContent::kData) {
    file.first_row_id = next_row_id;
    if (__builtin_add_overflow(*next_row_id, file.record_count, &*next_row_id)) {
      avro::ThrowCorrupt("its row ids overflow");
    }
  }
}

}  // namespace

void ScanManifest(FileSystem& fs, const ManifestFile& manifest,
                  std::span<const Field> partition_type, const EntryVisitor& visit) {
  using entry_ids::kDataFile;
  using entry_ids::kStatus;
  avro::ContainerReader reader(fs.Read(manifest.manifest_path), manifest.manifest_path);
  reader.schema().AssignIds(entry_ids::kAll);
  AssignDataFileIds(reader.schema());

  std::optional<DataFileDecoder> files;
  reader.WithName([&] {
    const avro::Type& root = reader.schema().root();
    RequireField(root, kStatus.id, kStatus.name);
    files.emplace(RequireField(root, kDataFile.id, kDataFile.name), partition_type,
                  /*column_stats=*/false);
  });
  std::optional<int64_t> next_row_id = manifest.first_row_id;
  reader.ForEach([&](avro::Value record) {
    ManifestEntry entry;
    StoredStats stats;
    DecodeEntry(record, *files, entry, stats);
    InheritFromManifest(manifest, next_row_id, entry);
    visit(entry, stats);
  });
}

int ReadManifestSpecId(FileSystem& fs, const std::string& path) {
  const avro::ContainerReader reader(fs.Read(path), path);
  const auto stored = reader.metadata().find("partition-spec-id");
  const auto id = stored == reader.metadata().end() ? 0 : ParseInt64(stored->second);
  if (id && std::in_range<int>(*id)) return static_cast<int>(*id);
  throw Error(codes::kCorrupt, path + " is corrupt: its partition-spec-id is not a number");
}

void ReadManifest(FileSystem& fs, const ManifestFile& manifest, const ManifestReadOptions& options,
                  const std::function<void(ManifestEntry&)>& visit) {
  ScanManifest(fs, manifest, options.partition_type,
               [&](ManifestEntry& entry, const StoredStats& stats) {
                 if (options.column_stats) stats.CopyTo(entry.data_file);
                 visit(entry);
               });
}

std::vector<ManifestEntry> ReadManifest(FileSystem& fs, const ManifestFile& manifest,
                                        const ManifestReadOptions& options) {
  std::vector<ManifestEntry> entries;
  ReadManifest(fs, manifest, options,
               [&](ManifestEntry& entry) { entries.push_back(std::move(entry)); });
  return entries;
}

}  // namespace lakepact::iceberg
