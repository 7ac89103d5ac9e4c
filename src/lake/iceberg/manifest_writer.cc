#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/avro/container.h"
#include "lake/iceberg/avro_schema.h"
#include "lake/iceberg/data_file_avro.h"
#include "lake/iceberg/manifest_ids.h"
#include "lakepact/iceberg/bounds.h"
#include "lakepact/iceberg/manifest.h"
#include "schemas/iceberg/json.h"

namespace lakepact::iceberg {
namespace {

/// Collects the values of one partition field.
class SummaryBuilder {
 public:
  void Add(const Datum& value) {
    if (IsNull(value)) {
      has_null_ = true;
    } else if (IsNan(value)) {
      has_nan_ = true;
    } else {
      if (IsNull(min_) || BoundLess(value, min_)) min_ = value;
      if (IsNull(max_) || BoundLess(max_, value)) max_ = value;
    }
  }

  PartitionSummary Build() const {
    if (IsNull(min_)) return {has_null_, has_nan_};
    return {has_null_, has_nan_, SerializeBound(min_), SerializeBound(max_)};
  }

 private:
  bool has_null_ = false;
  bool has_nan_ = false;
  Datum min_;
  Datum max_;
};

std::string EntrySchema(int version, const DataFileEncoder& files) {
  std::vector<std::string> fields;
  const auto add = [&](avro::NamedId field, std::string_view type, bool required) {
    fields.push_back(AvroField(field.id, field.name, type, required));
  };
  add(entry_ids::kStatus, "int", true);
  add(entry_ids::kSnapshotId, "long", version == 1);
  if (version > 1) {
    add(entry_ids::kSequenceNumber, "long", false);
    add(entry_ids::kFileSequenceNumber, "long", false);
  }
  add(entry_ids::kDataFile, files.AvroSchema(), true);
  return AvroRecord("manifest_entry", fields);
}

avro::Metadata Header(const ManifestOptions& options) {
  CheckFormatVersion(options.format_version);
  avro::Metadata header = {{"schema", options.schema.ToJson()},
                           {"schema-id", std::to_string(options.schema.schema_id())},
                           {"partition-spec", PartitionFieldsText(options.spec)},
                           {"partition-spec-id", std::to_string(options.spec.spec_id)},
                           {"format-version", std::to_string(options.format_version)}};
  if (options.format_version > 1) {
    header["content"] = options.content == ManifestContent::kData ? "data" : "deletes";
  } else if (options.content != ManifestContent::kData) {
    throw Error(codes::kInvalidArgument, "format version 1 has no delete files");
  }
  return header;
}

void CheckEntry(const ManifestEntry& entry, int version, ManifestContent content) {
  const DataFile& file = entry.data_file;
  if ((file.content == FileContent::kData) != (content == ManifestContent::kData)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{}: data and delete files cannot share a manifest", file.file_path));
  }
  if (entry.status != EntryStatus::kAdded &&
      (!entry.snapshot_id || (version > 1 && !entry.sequence_number))) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{}: only an added file may lack its snapshot id or sequence number",
                            file.file_path));
  }
}

void Count(const ManifestEntry& entry, ManifestFile& manifest) {
  const auto count = [&](std::optional<int32_t>& files, std::optional<int64_t>& rows) {
    ++*files;
    *rows += entry.data_file.record_count;
  };
  if (entry.status == EntryStatus::kDeleted) {
    return count(manifest.deleted_files_count, manifest.deleted_rows_count);
  }
  if (entry.status == EntryStatus::kAdded) {
    count(manifest.added_files_count, manifest.added_rows_count);
  } else {
    count(manifest.existing_files_count, manifest.existing_rows_count);
  }
  manifest.min_sequence_number = std::min(manifest.min_sequence_number,
                                          entry.sequence_number.value_or(manifest.sequence_number));
}

}  // namespace

struct ManifestWriter::State {
  explicit State(const ManifestOptions& options)
      : version(options.format_version),
        files{DataFileFields(version, options.optional_fields),
              PartitionType(options.spec, options.schema)},
        container(EntrySchema(version, files), RequireCodec(options.compression), Header(options)),
        summaries(options.spec.fields.size()),
        manifest{.partition_spec_id = options.spec.spec_id,
                 .content = options.content,
                 .sequence_number = options.sequence_number,
                 .min_sequence_number = options.sequence_number,
                 .added_snapshot_id = options.snapshot_id,
                 .added_files_count = 0,
                 .existing_files_count = 0,
                 .deleted_files_count = 0,
                 .added_rows_count = 0,
                 .existing_rows_count = 0,
                 .deleted_rows_count = 0} {}

  int version;
  DataFileEncoder files;
  avro::ContainerWriter container;
  std::vector<SummaryBuilder> summaries;
  ManifestFile manifest;
};

ManifestWriter::ManifestWriter(const ManifestOptions& options)
    : state_(std::make_unique<State>(options)) {}
ManifestWriter::ManifestWriter(ManifestWriter&&) noexcept = default;
ManifestWriter& ManifestWriter::operator=(ManifestWriter&&) noexcept = default;
ManifestWriter::~ManifestWriter() = default;

void ManifestWriter::Add(const ManifestEntry& entry) {
  State& state = *state_;
  CheckEntry(entry, state.version, state.manifest.content);
  avro::Encoder& out = state.container.NextRecord();
  out.Long(static_cast<int>(entry.status));
  if (state.version == 1) {
    out.Long(entry.snapshot_id.value_or(state.manifest.added_snapshot_id));
  } else {
    out.OptionalLong(entry.snapshot_id);
    out.OptionalLong(entry.sequence_number);
    out.OptionalLong(entry.file_sequence_number);
  }
  state.files.Encode(entry.data_file, out);
  Count(entry, state.manifest);
  for (size_t i = 0; i < state.summaries.size(); ++i) {
    state.summaries[i].Add(entry.data_file.partition[i]);
  }
}

size_t ManifestWriter::size() const { return state_->container.size(); }

ManifestFile ManifestWriter::Finish(FileSystem& fs, const std::string& path) {
  const std::string bytes = state_->container.Finish();
  fs.WriteNew(path, bytes);
  ManifestFile manifest = std::move(state_->manifest);
  manifest.manifest_path = path;
  manifest.manifest_length = static_cast<int64_t>(bytes.size());
  for (const SummaryBuilder& summary : state_->summaries) {
    manifest.partitions.push_back(summary.Build());
  }
  return manifest;
}

}  // namespace lakepact::iceberg
