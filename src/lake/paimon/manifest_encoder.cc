// Records have the layout of Paimon 1.2, which every later release reads. The fields that 2.0 added
// are written only when an entry has a value for them.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "formats/avro/container.h"
#include "lake/paimon/index.h"
#include "lake/paimon/manifest_codec.h"

namespace lakepact::paimon {
namespace {

constexpr int kRecordVersion = 2;
constexpr int kIndexVersion = 1;
constexpr std::string_view kAvroInt = R"("int")";
constexpr std::string_view kAvroLong = R"("long")";
constexpr std::string_view kAvroBytes = R"("bytes")";
constexpr std::string_view kAvroString = R"("string")";
constexpr std::string_view kStrings = R"({"type":"array","items":"string"})";

std::string Required(std::string_view name, std::string_view type) {
  return fmt::format(R"({{"name":"{}","type":{}}})", name, type);
}

std::string Optional(std::string_view name, std::string_view type) {
  return fmt::format(R"({{"name":"{}","type":["null",{}],"default":null}})", name, type);
}

std::string Record(std::string_view name, const std::vector<std::string>& fields) {
  return fmt::format(
      R"({{"type":"record","name":"{}","namespace":"org.apache.paimon.avro.generated","fields":[{}]}})",
      name, fmt::join(fields, ","));
}

std::string StatsField(std::string_view parent, std::string_view name) {
  return Required(
      name, Record(fmt::format("{}_{}", parent, name),
                   {Required("_MIN_VALUES", kAvroBytes), Required("_MAX_VALUES", kAvroBytes),
                    Optional("_NULL_COUNTS", R"({"type":"array","items":["null","long"]})")}));
}

void Encode(avro::Encoder& out, const SimpleStats& stats) {
  out.Bytes(stats.min_values);
  out.Bytes(stats.max_values);
  if (!out.Present(stats.null_counts.has_value())) return;
  out.Array(*stats.null_counts, [&](std::optional<int64_t> count) { out.OptionalLong(count); });
}

void Encode(avro::Encoder& out, const std::vector<std::string>& names) {
  out.Array(names, [&](const std::string& name) { out.Bytes(name); });
}

void Encode(avro::Encoder& out, const std::optional<std::vector<std::string>>& names) {
  if (out.Present(names.has_value())) Encode(out, *names);
}

std::string EntrySchema(bool extended) {
  std::vector<std::string> file = {
      Required("_FILE_NAME", kAvroString),
      Required("_FILE_SIZE", kAvroLong),
      Required("_ROW_COUNT", kAvroLong),
      Required("_MIN_KEY", kAvroBytes),
      Required("_MAX_KEY", kAvroBytes),
      StatsField("record__FILE", "_KEY_STATS"),
      StatsField("record__FILE", "_VALUE_STATS"),
      Required("_MIN_SEQUENCE_NUMBER", kAvroLong),
      Required("_MAX_SEQUENCE_NUMBER", kAvroLong),
      Required("_SCHEMA_ID", kAvroLong),
      Required("_LEVEL", kAvroInt),
      Required("_EXTRA_FILES", kStrings),
      Optional("_CREATION_TIME", R"({"type":"long","logicalType":"timestamp-millis"})"),
      Optional("_DELETE_ROW_COUNT", kAvroLong),
      Optional("_EMBEDDED_FILE_INDEX", kAvroBytes),
      Optional("_FILE_SOURCE", kAvroInt),
      Optional("_VALUE_STATS_COLS", kStrings),
      Optional("_EXTERNAL_PATH", kAvroString)};
  if (extended) {
    file.push_back(Optional("_FIRST_ROW_ID", kAvroLong));
    file.push_back(Optional("_WRITE_COLS", kStrings));
  }
  return Record("record", {Required("_VERSION", kAvroInt), Required("_KIND", kAvroInt),
                           Required("_PARTITION", kAvroBytes), Required("_BUCKET", kAvroInt),
                           Required("_TOTAL_BUCKETS", kAvroInt),
                           Required("_FILE", Record("record__FILE", file))});
}

void Encode(avro::Encoder& out, const DataFileMeta& file, bool extended) {
  out.Bytes(file.file_name);
  out.Long(file.file_size);
  out.Long(file.row_count);
  out.Bytes(file.min_key);
  out.Bytes(file.max_key);
  Encode(out, file.key_stats);
  Encode(out, file.value_stats);
  out.Long(file.min_sequence_number);
  out.Long(file.max_sequence_number);
  out.Long(file.schema_id);
  out.Long(file.level);
  Encode(out, file.extra_files);
  out.OptionalLong(file.creation_time);
  out.OptionalLong(file.delete_row_count);
  out.OptionalBytes(file.embedded_index);
  out.OptionalLong(file.file_source);
  Encode(out, file.value_stats_cols);
  out.OptionalBytes(file.external_path);
  if (!extended) return;
  out.OptionalLong(file.first_row_id);
  Encode(out, file.write_cols);
}

std::string ListSchema(bool extended) {
  std::vector<std::string> fields = {Required("_VERSION", kAvroInt),
                                     Required("_FILE_NAME", kAvroString),
                                     Required("_FILE_SIZE", kAvroLong),
                                     Required("_NUM_ADDED_FILES", kAvroLong),
                                     Required("_NUM_DELETED_FILES", kAvroLong),
                                     StatsField("record", "_PARTITION_STATS"),
                                     Required("_SCHEMA_ID", kAvroLong),
                                     Optional("_MIN_BUCKET", kAvroInt),
                                     Optional("_MAX_BUCKET", kAvroInt),
                                     Optional("_MIN_LEVEL", kAvroInt),
                                     Optional("_MAX_LEVEL", kAvroInt)};
  if (extended) {
    fields.push_back(Optional("_MIN_ROW_ID", kAvroLong));
    fields.push_back(Optional("_MAX_ROW_ID", kAvroLong));
  }
  return Record("record", fields);
}

void Encode(avro::Encoder& out, const ManifestFileMeta& manifest, bool extended) {
  out.Long(kRecordVersion);
  out.Bytes(manifest.file_name);
  out.Long(manifest.file_size);
  out.Long(manifest.num_added_files);
  out.Long(manifest.num_deleted_files);
  Encode(out, manifest.partition_stats);
  out.Long(manifest.schema_id);
  out.OptionalLong(manifest.min_bucket);
  out.OptionalLong(manifest.max_bucket);
  out.OptionalLong(manifest.min_level);
  out.OptionalLong(manifest.max_level);
  if (!extended) return;
  out.OptionalLong(manifest.min_row_id);
  out.OptionalLong(manifest.max_row_id);
}

std::string IndexSchema(bool extended) {
  const std::string range = Record("record__DELETIONS_VECTORS_RANGES",
                                   {Required("f0", kAvroString), Required("f1", kAvroInt),
                                    Required("f2", kAvroInt), Optional("_CARDINALITY", kAvroLong)});
  std::vector<std::string> fields = {
      Required("_VERSION", kAvroInt),
      Required("_KIND", kAvroInt),
      Required("_PARTITION", kAvroBytes),
      Required("_BUCKET", kAvroInt),
      Required("_INDEX_TYPE", kAvroString),
      Required("_FILE_NAME", kAvroString),
      Required("_FILE_SIZE", kAvroLong),
      Required("_ROW_COUNT", kAvroLong),
      Optional("_DELETIONS_VECTORS_RANGES",
               fmt::format(R"({{"type":"array","items":["null",{}]}})", range))};
  if (extended) fields.push_back(Optional("_EXTERNAL_PATH", kAvroString));
  return Record("record", fields);
}

void Encode(avro::Encoder& out, const IndexEntry& entry, bool extended) {
  out.Long(kIndexVersion);
  out.Long(0);  // An addition.
  out.Bytes(entry.partition);
  out.Long(entry.bucket);
  out.Bytes(entry.type);
  out.Bytes(entry.file_name);
  out.Long(entry.file_size);
  out.Long(entry.row_count);
  if (out.Present(entry.ranges.has_value())) {
    out.Array(*entry.ranges, [&](const VectorRange& range) {
      out.Present(true);
      out.Bytes(range.data_file);
      out.Long(range.offset);
      out.Long(range.length);
      out.OptionalLong(range.cardinality);
    });
  }
  if (extended) out.OptionalBytes(entry.external_path);
}

}  // namespace

std::string EncodeIndexManifest(std::span<const IndexEntry> entries, avro::Codec codec) {
  const bool extended = std::ranges::any_of(
      entries, [](const IndexEntry& entry) { return entry.external_path.has_value(); });
  avro::ContainerWriter writer(IndexSchema(extended), codec);
  for (const IndexEntry& entry : entries) Encode(writer.NextRecord(), entry, extended);
  return writer.Finish();
}

std::string EncodeManifest(std::span<const ManifestEntry>& entries, avro::Codec codec,
                           int64_t target_size) {
  const bool extended = std::ranges::any_of(entries, [](const ManifestEntry& entry) {
    return entry.file.first_row_id || entry.file.write_cols;
  });
  avro::ContainerWriter writer(EntrySchema(extended), codec);
  while (!entries.empty()) {
    const ManifestEntry& entry = entries.front();
    avro::Encoder& out = writer.NextRecord();
    out.Long(kRecordVersion);
    out.Long(entry.kind == FileKind::kAdd ? 0 : 1);
    out.Bytes(entry.partition);
    out.Long(entry.bucket);
    out.Long(entry.total_buckets);
    Encode(out, entry.file, extended);
    entries = entries.subspan(1);
    if (std::cmp_greater_equal(writer.size(), target_size)) break;
  }
  return writer.Finish();
}

std::string EncodeManifestList(std::span<const ManifestFileMeta> manifests, avro::Codec codec) {
  const bool extended = std::ranges::any_of(
      manifests, [](const ManifestFileMeta& manifest) { return manifest.min_row_id.has_value(); });
  avro::ContainerWriter writer(ListSchema(extended), codec);
  for (const ManifestFileMeta& manifest : manifests)
    Encode(writer.NextRecord(), manifest, extended);
  return writer.Finish();
}

}  // namespace lakepact::paimon
