#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "formats/avro/container.h"
#include "lake/paimon/index.h"
#include "lake/paimon/manifest_codec.h"

namespace lakepact::paimon {
namespace {

using avro::Value;

// `unknown` turns true at a value in a field that has no binding.
struct Context {
  bool unknown = false;
};

void Read(Value value, int& out, Context&) { out = value.Int(); }
void Read(Value value, int64_t& out, Context&) { out = value.Long(); }
void Read(Value value, std::string& out, Context&) { out = value.Bytes(); }
void Read(Value value, SimpleStats& out, Context& context);
void Read(Value value, DataFileMeta& out, Context& context);
void Read(Value value, VectorRange& out, Context& context);

void Read(Value value, FileKind& out, Context&) {
  const int kind = value.Int();
  if (kind != 0 && kind != 1) avro::ThrowCorrupt("an entry neither adds nor deletes a file");
  out = kind == 0 ? FileKind::kAdd : FileKind::kDelete;
}

template <typename T>
void Read(Value value, std::optional<T>& out, Context& context);

template <typename T>
void Read(Value value, std::vector<T>& out, Context& context) {
  value.Items([&](Value item) { Read(item, out.emplace_back(), context); });
}

template <typename T>
void Read(Value value, std::optional<T>& out, Context& context) {
  if (!value.is_null()) Read(value, out.emplace(), context);
}

// Ties an Avro field's name to a member of `Record`.
template <typename Record>
struct Binding {
  std::string_view name;
  void (*read)(Value, Record&, Context&);
};

template <typename Record, typename Member>
Record OwnerOf(Member Record::*);

template <auto Member, typename Record = decltype(OwnerOf(Member))>
constexpr Binding<Record> Bind(std::string_view name) {
  return {name,
          [](Value value, Record& out, Context& context) { Read(value, out.*Member, context); }};
}

template <typename Record, int Version = 2>
constexpr Binding<Record> kVersionBinding = {
    "_VERSION", [](Value value, Record&, Context&) {
      if (const int version = value.Int(); version != Version) {
        throw Error(codes::kUnsupported,
                    fmt::format("manifests of version {} are not supported", version));
      }
    }};

// Each table is in Java's order, so a field is normally found at its own position.
constexpr auto kStatsFields = std::to_array<Binding<SimpleStats>>({
    Bind<&SimpleStats::min_values>("_MIN_VALUES"),
    Bind<&SimpleStats::max_values>("_MAX_VALUES"),
    Bind<&SimpleStats::null_counts>("_NULL_COUNTS"),
});

constexpr auto kFileFields = std::to_array<Binding<DataFileMeta>>({
    Bind<&DataFileMeta::file_name>("_FILE_NAME"),
    Bind<&DataFileMeta::file_size>("_FILE_SIZE"),
    Bind<&DataFileMeta::row_count>("_ROW_COUNT"),
    Bind<&DataFileMeta::min_key>("_MIN_KEY"),
    Bind<&DataFileMeta::max_key>("_MAX_KEY"),
    Bind<&DataFileMeta::key_stats>("_KEY_STATS"),
    Bind<&DataFileMeta::value_stats>("_VALUE_STATS"),
    Bind<&DataFileMeta::min_sequence_number>("_MIN_SEQUENCE_NUMBER"),
    Bind<&DataFileMeta::max_sequence_number>("_MAX_SEQUENCE_NUMBER"),
    Bind<&DataFileMeta::schema_id>("_SCHEMA_ID"),
    Bind<&DataFileMeta::level>("_LEVEL"),
    Bind<&DataFileMeta::extra_files>("_EXTRA_FILES"),
    Bind<&DataFileMeta::creation_time>("_CREATION_TIME"),
    Bind<&DataFileMeta::delete_row_count>("_DELETE_ROW_COUNT"),
    Bind<&DataFileMeta::embedded_index>("_EMBEDDED_FILE_INDEX"),
    Bind<&DataFileMeta::file_source>("_FILE_SOURCE"),
    Bind<&DataFileMeta::value_stats_cols>("_VALUE_STATS_COLS"),
    Bind<&DataFileMeta::external_path>("_EXTERNAL_PATH"),
    Bind<&DataFileMeta::first_row_id>("_FIRST_ROW_ID"),
    Bind<&DataFileMeta::write_cols>("_WRITE_COLS"),
});

constexpr auto kEntryFields = std::to_array<Binding<ManifestEntry>>({
    kVersionBinding<ManifestEntry>,
    Bind<&ManifestEntry::kind>("_KIND"),
    Bind<&ManifestEntry::partition>("_PARTITION"),
    Bind<&ManifestEntry::bucket>("_BUCKET"),
    Bind<&ManifestEntry::total_buckets>("_TOTAL_BUCKETS"),
    Bind<&ManifestEntry::file>("_FILE"),
});

constexpr auto kListFields = std::to_array<Binding<ManifestFileMeta>>({
    kVersionBinding<ManifestFileMeta>,
    Bind<&ManifestFileMeta::file_name>("_FILE_NAME"),
    Bind<&ManifestFileMeta::file_size>("_FILE_SIZE"),
    Bind<&ManifestFileMeta::num_added_files>("_NUM_ADDED_FILES"),
    Bind<&ManifestFileMeta::num_deleted_files>("_NUM_DELETED_FILES"),
    Bind<&ManifestFileMeta::partition_stats>("_PARTITION_STATS"),
    Bind<&ManifestFileMeta::schema_id>("_SCHEMA_ID"),
    Bind<&ManifestFileMeta::min_bucket>("_MIN_BUCKET"),
    Bind<&ManifestFileMeta::max_bucket>("_MAX_BUCKET"),
    Bind<&ManifestFileMeta::min_level>("_MIN_LEVEL"),
    Bind<&ManifestFileMeta::max_level>("_MAX_LEVEL"),
    Bind<&ManifestFileMeta::min_row_id>("_MIN_ROW_ID"),
    Bind<&ManifestFileMeta::max_row_id>("_MAX_ROW_ID"),
});

constexpr auto kRangeFields = std::to_array<Binding<VectorRange>>({
    Bind<&VectorRange::data_file>("f0"),
    Bind<&VectorRange::offset>("f1"),
    Bind<&VectorRange::length>("f2"),
    Bind<&VectorRange::cardinality>("_CARDINALITY"),
});

constexpr auto kIndexFields = std::to_array<Binding<IndexEntry>>({
    kVersionBinding<IndexEntry, 1>,
    {"_KIND",
     [](Value value, IndexEntry&, Context&) {
       if (value.Int() != 0) avro::ThrowCorrupt("an index entry does not add a file");
     }},
    Bind<&IndexEntry::partition>("_PARTITION"),
    Bind<&IndexEntry::bucket>("_BUCKET"),
    Bind<&IndexEntry::type>("_INDEX_TYPE"),
    Bind<&IndexEntry::file_name>("_FILE_NAME"),
    Bind<&IndexEntry::file_size>("_FILE_SIZE"),
    Bind<&IndexEntry::row_count>("_ROW_COUNT"),
    Bind<&IndexEntry::ranges>("_DELETIONS_VECTORS_RANGES"),
    Bind<&IndexEntry::external_path>("_EXTERNAL_PATH"),
});

template <typename Record, size_t Count>
void ReadRecord(Value record, const std::array<Binding<Record>, Count>& bindings, Record& out,
                Context& context) {
  record.Fields([&](const avro::Field& field, Value value) {
    const auto* binding = bindings.begin() + std::min(field.index, Count - 1);
    if (binding->name != field.name) {
      binding = std::ranges::find(bindings, field.name, &Binding<Record>::name);
    }
    if (binding == bindings.end()) {
      context.unknown = true;
    } else {
      binding->read(value, out, context);
    }
  });
}

void Read(Value value, SimpleStats& out, Context& context) {
  out.null_counts.reset();
  ReadRecord(value, kStatsFields, out, context);
}

void Read(Value value, DataFileMeta& out, Context& context) {
  ReadRecord(value, kFileFields, out, context);
}

void Read(Value value, VectorRange& out, Context& context) {
  ReadRecord(value, kRangeFields, out, context);
}

void CheckFileName(std::string_view name) {
  if (name.empty() || name.contains('/')) avro::ThrowCorrupt("an entry has no plain file name");
}

}  // namespace

std::vector<ManifestEntry> DecodeManifest(std::string bytes, const std::string& path) {
  std::vector<ManifestEntry> entries;
  avro::ContainerReader(std::move(bytes), path).ForEach([&](Value record) {
    Context context;
    ManifestEntry& entry = entries.emplace_back();
    ReadRecord(record, kEntryFields, entry, context);
    CheckFileName(entry.file.file_name);
    entry.has_unknown_fields = context.unknown;
  });
  return entries;
}

std::vector<IndexEntry> DecodeIndexManifest(std::string bytes, const std::string& path) {
  std::vector<IndexEntry> entries;
  avro::ContainerReader(std::move(bytes), path).ForEach([&](Value record) {
    Context context;
    IndexEntry& entry = entries.emplace_back();
    ReadRecord(record, kIndexFields, entry, context);
    CheckFileName(entry.file_name);
    entry.has_unknown_fields = context.unknown;
  });
  return entries;
}

std::vector<ManifestFileMeta> DecodeManifestList(std::string bytes, const std::string& path) {
  std::vector<ManifestFileMeta> manifests;
  avro::ContainerReader(std::move(bytes), path).ForEach([&](Value record) {
    Context context;
    ReadRecord(record, kListFields, manifests.emplace_back(), context);
    CheckFileName(manifests.back().file_name);
  });
  return manifests;
}

}  // namespace lakepact::paimon
