#include "lakepact/iceberg/manifest_list.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "formats/avro/container.h"
#include "lake/iceberg/avro_schema.h"
#include "lake/iceberg/data_file_avro.h"

namespace lakepact::iceberg {
namespace {

enum Id {
  kPath = 500,
  kLength,
  kSpecId,
  kAddedSnapshotId,
  kAddedFiles,
  kExistingFiles,
  kDeletedFiles,
  kPartitions,
  kSummary,
  kContainsNull,
  kLowerBound,
  kUpperBound,
  kAddedRows,
  kExistingRows,
  kDeletedRows,
  kSequenceNumber,
  kMinSequenceNumber,
  kListContent,
  kContainsNan,
  kListKeyMetadata,
  kListFirstRowId,
};

/// Where an id has two names, the later is that of Iceberg 1.4.
constexpr auto kNames = std::to_array<avro::NamedId>({
    {"manifest_path", kPath},
    {"manifest_length", kLength},
    {"partition_spec_id", kSpecId},
    {"content", kListContent},
    {"sequence_number", kSequenceNumber},
    {"min_sequence_number", kMinSequenceNumber},
    {"added_snapshot_id", kAddedSnapshotId},
    {"added_files_count", kAddedFiles},
    {"existing_files_count", kExistingFiles},
    {"deleted_files_count", kDeletedFiles},
    {"added_rows_count", kAddedRows},
    {"existing_rows_count", kExistingRows},
    {"deleted_rows_count", kDeletedRows},
    {"partitions", kPartitions},
    {"contains_null", kContainsNull},
    {"contains_nan", kContainsNan},
    {"lower_bound", kLowerBound},
    {"upper_bound", kUpperBound},
    {"key_metadata", kListKeyMetadata},
    {"first_row_id", kListFirstRowId},
    {"added_data_files_count", kAddedFiles},
    {"existing_data_files_count", kExistingFiles},
    {"deleted_data_files_count", kDeletedFiles},
});

std::string_view NameOf(Id id, bool legacy = false) {
  return legacy ? std::ranges::find_last(kNames, id, &avro::NamedId::id).front().name
                : std::ranges::find(kNames, id, &avro::NamedId::id)->name;
}

std::string ListSchema(const ManifestListOptions& options) {
  const int version = options.format_version;
  const auto field = [&](Id id, std::string_view type, bool required) {
    return AvroField(id, NameOf(id, options.legacy_names), type, required);
  };
  const std::array summary = {
      field(kContainsNull, "boolean", true), field(kContainsNan, "boolean", false),
      field(kLowerBound, "bytes", false), field(kUpperBound, "bytes", false)};
  std::vector fields = {field(kPath, "string", true), field(kLength, "long", true),
                        field(kSpecId, "int", true)};
  if (version > 1) {
    fields.push_back(field(kListContent, "int", true));
    fields.push_back(field(kSequenceNumber, "long", true));
    fields.push_back(field(kMinSequenceNumber, "long", true));
  }
  fields.push_back(field(kAddedSnapshotId, "long", true));
  for (const Id id : {kAddedFiles, kExistingFiles, kDeletedFiles}) {
    fields.push_back(field(id, "int", version > 1));
  }
  for (const Id id : {kAddedRows, kExistingRows, kDeletedRows}) {
    fields.push_back(field(id, "long", version > 1));
  }
  fields.push_back(field(kPartitions, AvroArray(kSummary, AvroRecord("r508", summary)), false));
  fields.push_back(field(kListKeyMetadata, "bytes", false));
  if (version > 2) fields.push_back(field(kListFirstRowId, "long", false));
  return AvroRecord("manifest_file", fields);
}

avro::Metadata ListHeader(const ManifestListOptions& options) {
  const auto& parent = options.parent_snapshot_id;
  avro::Metadata header = {{"snapshot-id", std::to_string(options.snapshot_id)},
                           {"parent-snapshot-id", parent ? std::to_string(*parent) : "null"},
                           {"format-version", std::to_string(options.format_version)}};
  if (options.format_version > 1) {
    header["sequence-number"] = std::to_string(options.sequence_number);
  }
  if (options.format_version > 2 && options.first_row_id) {
    header["first-row-id"] = std::to_string(*options.first_row_id);
  }
  return header;
}

void Encode(const ManifestFile& manifest, int version, avro::Encoder& out) {
  const auto refuse = [&](std::string_view what) {
    throw Error(codes::kInvalidArgument, fmt::format("format version {} cannot list {}, which {}",
                                                     version, manifest.manifest_path, what));
  };
  out.Bytes(manifest.manifest_path);
  out.Long(manifest.manifest_length);
  out.Long(manifest.partition_spec_id);
  if (version > 1) {
    out.Long(static_cast<int>(manifest.content));
    out.Long(manifest.sequence_number);
    out.Long(manifest.min_sequence_number);
  } else if (manifest.content != ManifestContent::kData) {
    refuse("holds delete files");
  }
  out.Long(manifest.added_snapshot_id);
  for (const std::optional<int64_t>& count : std::array<std::optional<int64_t>, 6>{
           manifest.added_files_count, manifest.existing_files_count, manifest.deleted_files_count,
           manifest.added_rows_count, manifest.existing_rows_count, manifest.deleted_rows_count}) {
    if (version > 1 && !count) refuse("lacks its counts");
    version > 1 ? out.Long(*count) : out.OptionalLong(count);
  }
  out.Present(true);
  out.Array(manifest.partitions, [&](const PartitionSummary& summary) {
    out.Bool(summary.contains_null);
    if (out.Present(summary.contains_nan.has_value())) out.Bool(*summary.contains_nan);
    out.OptionalBytes(summary.lower_bound);
    out.OptionalBytes(summary.upper_bound);
  });
  out.OptionalBytes(manifest.key_metadata);
  if (version > 2) out.OptionalLong(manifest.first_row_id);
}

PartitionSummary DecodeSummary(avro::Value record) {
  PartitionSummary summary{.contains_null = true};
  record.Fields([&](const avro::Field& field, avro::Value value) {
    if (field.id == kContainsNull) summary.contains_null = value.Bool();
    if (field.id == kContainsNan) summary.contains_nan = value.Bool();
    if (field.id == kLowerBound) summary.lower_bound = value.String();
    if (field.id == kUpperBound) summary.upper_bound = value.String();
  });
  return summary;
}

void DecodeField(int id, avro::Value value, ManifestFile& manifest) {
  // clang-format off
  switch (id) {
    case kPath: manifest.manifest_path = value.Bytes(); break;
    case kLength: manifest.manifest_length = value.Long(); break;
    case kSpecId: manifest.partition_spec_id = value.Int(); break;
    case kListContent: manifest.content = DecodeEnum(value, ManifestContent::kDeletes, "content"); break;
    case kSequenceNumber: manifest.sequence_number = value.Long(); break;
    case kMinSequenceNumber: manifest.min_sequence_number = value.Long(); break;
    case kAddedSnapshotId: manifest.added_snapshot_id = value.Long(); break;
    case kAddedFiles: manifest.added_files_count = value.Int(); break;
    case kExistingFiles: manifest.existing_files_count = value.Int(); break;
    case kDeletedFiles: manifest.deleted_files_count = value.Int(); break;
    case kAddedRows: manifest.added_rows_count = value.Long(); break;
    case kExistingRows: manifest.existing_rows_count = value.Long(); break;
    case kDeletedRows: manifest.deleted_rows_count = value.Long(); break;
    case kListKeyMetadata: manifest.key_metadata = value.String(); break;
    case kListFirstRowId: manifest.first_row_id = value.Long(); break;
    case kPartitions:
      value.Items([&](avro::Value item) { manifest.partitions.push_back(DecodeSummary(item)); });
      break;
    default: break;
  }
  // clang-format on
}

}  // namespace

void WriteManifestList(FileSystem& fs, const std::string& path,
                       std::span<const ManifestFile> manifests,
                       const ManifestListOptions& options) {
  CheckFormatVersion(options.format_version);
  avro::ContainerWriter writer(ListSchema(options), RequireCodec(options.compression),
                               ListHeader(options));
  for (const ManifestFile& manifest : manifests) {
    Encode(manifest, options.format_version, writer.NextRecord());
  }
  fs.WriteNew(path, writer.Finish());
}

std::vector<ManifestFile> ReadManifestList(FileSystem& fs, const std::string& path) {
  avro::ContainerReader reader(fs.Read(path), path);
  reader.schema().AssignIds(kNames);
  reader.WithName([&] {
    for (const Id id : {kPath, kLength, kSpecId}) {
      RequireField(reader.schema().root(), id, NameOf(id));
    }
  });
  std::vector<ManifestFile> manifests;
  reader.ForEach([&](avro::Value record) {
    ManifestFile& manifest = manifests.emplace_back();
    record.Fields([&](const avro::Field& field, avro::Value value) {
      DecodeField(field.id, value, manifest);
    });
    if (manifest.manifest_path.empty()) avro::ThrowCorrupt("a manifest has no path");
  });
  return manifests;
}

}  // namespace lakepact::iceberg
