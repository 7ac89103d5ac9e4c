#include "lake/iceberg/data_file_avro.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <type_traits>

#include "lake/iceberg/avro_schema.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

using enum DataFileField;

constexpr std::array<std::string_view, 4> kFormatNames = {"PARQUET", "AVRO", "ORC", "PUFFIN"};

enum class Shape { kRequired, kOptional, kList, kMap };

struct FieldInfo {
  DataFileField field;
  std::string_view name;
  Shape shape;
  /// Of the value, the list's element or the map's value.
  std::string_view type;
  /// Of the list's element or the map's key.
  int child_id = 0;
  int first_version = 1;
  int last_version = 3;
};

constexpr std::array<FieldInfo, 21> kFields = {{
    {kContent, "content", Shape::kRequired, "int", 0, 2},
    {kFilePath, "file_path", Shape::kRequired, "string"},
    {kFileFormat, "file_format", Shape::kRequired, "string"},
    {kPartition, "partition", Shape::kRequired, "record"},
    {kRecordCount, "record_count", Shape::kRequired, "long"},
    {kFileSizeInBytes, "file_size_in_bytes", Shape::kRequired, "long"},
    {kBlockSizeInBytes, "block_size_in_bytes", Shape::kRequired, "long", 0, 1, 1},
    {kColumnSizes, "column_sizes", Shape::kMap, "long", 117},
    {kValueCounts, "value_counts", Shape::kMap, "long", 119},
    {kNullValueCounts, "null_value_counts", Shape::kMap, "long", 121},
    {kNanValueCounts, "nan_value_counts", Shape::kMap, "long", 138},
    {kLowerBounds, "lower_bounds", Shape::kMap, "bytes", 126},
    {kUpperBounds, "upper_bounds", Shape::kMap, "bytes", 129},
    {kKeyMetadata, "key_metadata", Shape::kOptional, "bytes"},
    {kSplitOffsets, "split_offsets", Shape::kList, "long", 133},
    {kEqualityIds, "equality_ids", Shape::kList, "int", 136, 2},
    {kSortOrderId, "sort_order_id", Shape::kOptional, "int"},
    {kFirstRowId, "first_row_id", Shape::kOptional, "long", 0, 3},
    {kReferencedDataFile, "referenced_data_file", Shape::kOptional, "string", 0, 2},
    {kContentOffset, "content_offset", Shape::kOptional, "long", 0, 3},
    {kContentSizeInBytes, "content_size_in_bytes", Shape::kOptional, "long", 0, 3},
}};

/// Calls `use` with the member of `file` that holds `field`, unless the field is unknown or is the
/// partition.
template <typename File, typename Use>
void WithMember(DataFileField field, File& file, Use use) {
  // clang-format off
  switch (field) {
    case kContent: return use(file.content);
    case kFilePath: return use(file.file_path);
    case kFileFormat: return use(file.file_format);
    case kRecordCount: return use(file.record_count);
    case kFileSizeInBytes: return use(file.file_size_in_bytes);
    case kBlockSizeInBytes: return use(file.block_size_in_bytes);
    case kColumnSizes: return use(file.column_sizes);
    case kValueCounts: return use(file.value_counts);
    case kNullValueCounts: return use(file.null_value_counts);
    case kNanValueCounts: return use(file.nan_value_counts);
    case kLowerBounds: return use(file.lower_bounds);
    case kUpperBounds: return use(file.upper_bounds);
    case kKeyMetadata: return use(file.key_metadata);
    case kSplitOffsets: return use(file.split_offsets);
    case kEqualityIds: return use(file.equality_ids);
    case kSortOrderId: return use(file.sort_order_id);
    case kFirstRowId: return use(file.first_row_id);
    case kReferencedDataFile: return use(file.referenced_data_file);
    case kContentOffset: return use(file.content_offset);
    case kContentSizeInBytes: return use(file.content_size_in_bytes);
    default: return;
  }
  // clang-format on
}

void Write(int64_t value, avro::Encoder& out) { out.Long(value); }
void Write(const std::string& value, avro::Encoder& out) { out.Bytes(value); }
void Write(FileContent value, avro::Encoder& out) { out.Long(static_cast<int>(value)); }
void Write(FileFormat value, avro::Encoder& out) { out.Bytes(ToString(value)); }

template <typename T>
void Write(const std::pair<int32_t, T>& entry, avro::Encoder& out) {
  out.Long(entry.first);
  Write(entry.second, out);
}

template <typename T>
void Write(const std::vector<T>& items, avro::Encoder& out) {
  out.Array(items, [&](const T& item) { Write(item, out); });
}

template <typename T>
void Write(const std::optional<T>& value, avro::Encoder& out) {
  if (out.Present(value.has_value())) Write(*value, out);
}

void Read(avro::Value value, int32_t& out) { out = value.Int(); }
void Read(avro::Value value, int64_t& out) { out = value.Long(); }
void Read(avro::Value value, std::string& out) { out = value.Bytes(); }

void Read(avro::Value value, FileContent& out) {
  out = DecodeEnum(value, FileContent::kEqualityDeletes, "content");
}

void Read(avro::Value value, FileFormat& out) {
  const std::string_view name = value.Bytes();
  const std::optional<FileFormat> format = ParseFileFormat(name);
  if (!format) avro::ThrowCorrupt(fmt::format("{:?} is not a file format", name));
  out = *format;
}

template <typename T>
void Read(avro::Value array, std::vector<T>& out) {
  array.Items([&](avro::Value item) { Read(item, out.emplace_back()); });
}

/// Whether `map` is an array of (int, `value_kind`) with no unions, as nearly all writers store it.
bool IsPlainMap(const avro::Type& map, avro::Kind value_kind) {
  if (map.kind != avro::Kind::kArray) return false;
  const std::vector<avro::Field>& fields = map.children[0]->fields;
  return fields.size() == 2 && fields[0].type->kind == avro::Kind::kInt &&
         fields[1].type->kind == value_kind;
}

/// Leaves out the entries whose value is null.
template <typename T>
void ReadAnyMap(avro::Value map, std::vector<std::pair<int32_t, T>>& out) {
  map.Items([&](avro::Value item) {
    std::optional<int32_t> key;
    std::optional<T> held;
    item.Fields([&](const avro::Field& field, avro::Value value) {
      if (field.name == "key") key = value.Int();
      if (field.name == "value") Read(value, held.emplace());
    });
    if (key && held) out.emplace_back(*key, *std::move(held));
  });
}

template <typename T>
void Read(avro::Value map, std::vector<std::pair<int32_t, T>>& out) {
  constexpr bool kIsCount = std::is_same_v<T, int64_t>;
  constexpr size_t kMaxReserved = 1024;
  if (!IsPlainMap(map.type(), kIsCount ? avro::Kind::kLong : avro::Kind::kBytes)) {
    return ReadAnyMap(map, out);
  }
  avro::Decoder in = map.decoder();  // A copy stays in registers.
  while (size_t count = in.BlockCount()) {
    if (out.empty()) out.reserve(std::min(count, kMaxReserved));
    for (; count > 0; --count) {
      const int32_t key = in.Int();
      if constexpr (kIsCount) {
        out.emplace_back(key, in.Long());
      } else {
        out.emplace_back(key, in.Bytes());
      }
    }
  }
  map.decoder() = in;
}

template <typename T>
void Read(avro::Value value, std::optional<T>& out) {
  Read(value, out.emplace());
}

template <typename T>
constexpr bool kIsColumnMap =
    std::is_same_v<T, ColumnMap<int64_t>> || std::is_same_v<T, ColumnMap<std::string>>;

const avro::Type& CheckedPartition(const avro::Type& record) {
  for (const FieldInfo& info : kFields) {
    if (info.shape == Shape::kRequired && info.first_version == 1 && info.last_version == 3) {
      RequireField(record, static_cast<int>(info.field), info.name);
    }
  }
  return RequireField(record, static_cast<int>(kPartition), "partition");
}

}  // namespace

std::string_view ToString(FileFormat format) { return kFormatNames[static_cast<size_t>(format)]; }

std::optional<FileFormat> ParseFileFormat(std::string_view name) {
  for (size_t i = 0; i < kFormatNames.size(); ++i) {
    if (name == kFormatNames[i] || EqualsIgnoreAsciiCase(name, kFormatNames[i])) {
      return static_cast<FileFormat>(i);
    }
  }
  return std::nullopt;
}

std::vector<DataFileField> DataFileFields(
    int format_version, const std::optional<std::vector<DataFileField>>& optional_fields) {
  std::vector<DataFileField> fields;
  for (const FieldInfo& info : kFields) {
    if (format_version < info.first_version || format_version > info.last_version) continue;
    if (info.shape == Shape::kRequired || !optional_fields ||
        std::ranges::contains(*optional_fields, info.field)) {
      fields.push_back(info.field);
    }
  }
  return fields;
}

std::string DataFileEncoder::AvroSchema() const {
  std::vector<std::string> pieces;
  for (const DataFileField field : fields) {
    const FieldInfo& info = *std::ranges::find(kFields, field, &FieldInfo::field);
    std::string type(info.type);
    if (field == kPartition) type = PartitionAvroSchema(partition_type);
    if (info.shape == Shape::kList) type = AvroArray(info.child_id, type);
    if (info.shape == Shape::kMap) type = AvroIntMap(info.child_id, type);
    pieces.push_back(
        AvroField(static_cast<int>(field), info.name, type, info.shape == Shape::kRequired));
  }
  return AvroRecord("r2", pieces);
}

void DataFileEncoder::Encode(const DataFile& file, avro::Encoder& out) const {
  for (const DataFileField field : fields) {
    if (field == kPartition) EncodePartition(partition_type, file.partition, out);
    WithMember(field, file, [&](const auto& member) { Write(member, out); });
  }
}

void AssignDataFileIds(avro::Schema& schema) {
  std::array<avro::NamedId, kFields.size()> ids;
  std::ranges::transform(kFields, ids.begin(), [](const FieldInfo& info) {
    return avro::NamedId{info.name, static_cast<int>(info.field)};
  });
  schema.AssignIds(ids);
}

const avro::Type& RequireField(const avro::Type& record, int id, std::string_view name) {
  const avro::Field* field = record.Find(id);
  if (field == nullptr || (!field->type->has_bytes && field->type->kind != avro::Kind::kRecord)) {
    avro::ThrowCorrupt(fmt::format("its records lack the field {} (id {})", name, id));
  }
  return field->type->NonNull();
}

DataFileDecoder::DataFileDecoder(const avro::Type& stored, std::span<const Field> partition_type,
                                 bool column_stats)
    : partition_(CheckedPartition(stored), partition_type), column_stats_(column_stats) {}

// Flattened, since a scan spends much of its time in the calls for each field.
[[gnu::flatten]] void DataFileDecoder::Decode(avro::Value record, DataFile& file,
                                              StoredStats* stats) const {
  file.partition.assign(partition_.width(), Datum());
  record.Fields([&](const avro::Field& field, avro::Value value) {
    DecodeField(static_cast<DataFileField>(field.id), value, file, stats);
  });
}

void DataFileDecoder::DecodeField(DataFileField field, avro::Value value, DataFile& file,
                                  StoredStats* stats) const {
  if (field == kPartition) return partition_.Decode(value, file.partition);
  WithMember(field, file, [&]<typename T>(T& member) {
    if (!kIsColumnMap<T> || column_stats_) {
      Read(value, member);
    } else if (stats != nullptr) {
      stats->Remember(field, value);
    }
  });
}

template <typename T>
std::optional<T> StoredStats::Find(DataFileField field, int column_id) const {
  constexpr bool kIsCount = std::is_same_v<T, int64_t>;
  auto [type, in] = maps_[IndexOf(field)];
  if (type == nullptr) return std::nullopt;
  if (!IsPlainMap(*type, kIsCount ? avro::Kind::kLong : avro::Kind::kBytes)) {
    std::vector<std::pair<int32_t, T>> all;
    ReadAnyMap(avro::Value(in, *type), all);
    const auto found = std::ranges::find(all, column_id, &std::pair<int32_t, T>::first);
    return found == all.end() ? std::nullopt : std::optional(found->second);
  }
  while (size_t count = in.BlockCount()) {
    for (; count > 0; --count) {
      const bool found = in.Long() == column_id;
      const auto value = [&] {
        if constexpr (kIsCount) {
          return in.Long();
        } else {
          return in.Bytes();
        }
      }();
      if (found) return T(value);
    }
  }
  return std::nullopt;
}

std::optional<int64_t> StoredStats::Count(DataFileField field, int column_id) const {
  return Find<int64_t>(field, column_id);
}

std::optional<std::string> StoredStats::Bound(DataFileField field, int column_id) const {
  return Find<std::string>(field, column_id);
}

void StoredStats::CopyTo(DataFile& file) const {
  for (const DataFileField field : kFields) {
    Map map = maps_[IndexOf(field)];
    if (map.type == nullptr) continue;
    WithMember(field, file, [&]<typename T>(T& member) {
      if constexpr (kIsColumnMap<T>) Read(avro::Value(map.start, *map.type), member);
    });
  }
}

}  // namespace lakepact::iceberg
