#include "lake/iceberg/codec_plan.h"

#include <fmt/format.h>
#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "lake/iceberg/avro_schema.h"

namespace lakepact::iceberg {
namespace {

constexpr int kStatusAdded = 1;
/// From version 2, an entry has an optional snapshot id and two optional sequence numbers.
constexpr int kOptionalEntryFields = 3;

/// iceberg-go departs from the specification's list: the partition comes last, and version 2 has
/// no referenced_data_file.
std::vector<DataFileField> WireFields(int format_version) {
  std::vector<DataFileField> fields = DataFileFields(format_version, std::nullopt);
  if (format_version == 2) std::erase(fields, DataFileField::kReferencedDataFile);
  std::erase(fields, DataFileField::kPartition);
  fields.push_back(DataFileField::kPartition);
  return fields;
}

Type WireType(const PartitionField& field, const Schema& schema) {
  if (field.transform.kind == Transform::Kind::kUnknown) return {.id = TypeId::kString};
  const Field* source = schema.FindField(field.source_id);
  return source != nullptr ? field.transform.ResultType(source->type)
                           : field.transform.ResultType({});
}

/// Sets `key` to bytes that are equal only for the same partition type and version.
void MakeKey(const PartitionSpec& spec, const Schema& schema, int format_version,
             std::string& key) {
  key.assign(1, static_cast<char>(format_version));
  for (const PartitionField& field : spec.fields) {
    const Type type = WireType(field, schema);
    const std::array numbers = {field.field_id, static_cast<int>(type.id),
                                type.precision, type.scale,
                                type.length,    static_cast<int>(field.name.size())};
    key.append(reinterpret_cast<const char*>(numbers.data()), sizeof(numbers));
    key.append(field.name);
  }
}

std::shared_ptr<const CodecPlan> FindShared(const std::string& key, const PartitionSpec& spec,
                                            const Schema& schema, int format_version) {
  static std::mutex mutex;
  static std::unordered_map<std::string, std::shared_ptr<const CodecPlan>> plans;
  const std::scoped_lock lock(mutex);
  if (const auto found = plans.find(key); found != plans.end()) return found->second;

  std::vector<Field> type;
  type.reserve(spec.fields.size());
  for (const PartitionField& field : spec.fields) {
    type.push_back({.id = field.field_id, .name = field.name, .type = WireType(field, schema)});
  }
  auto plan = std::make_shared<const CodecPlan>(std::move(type), format_version);
  if (plans.size() == CodecPlan::kMaxCached) plans.clear();  // Those in use soon come back.
  plans.emplace(key, plan);
  return plan;
}

}  // namespace

const CodecPlan& CodecPlan::Find(const PartitionSpec& spec, const Schema& schema,
                                 int format_version) {
  // A thread that stays with one partition type neither locks nor allocates.
  thread_local struct {
    std::string wanted;
    std::string key;
    std::shared_ptr<const CodecPlan> plan;
  } last;
  CheckFormatVersion(format_version);
  MakeKey(spec, schema, format_version, last.wanted);
  if (last.wanted != last.key) {
    last.plan = FindShared(last.wanted, spec, schema, format_version);
    last.key.swap(last.wanted);
  }
  return *last.plan;
}

CodecPlan::CodecPlan(std::vector<Field> partition_type, int format_version)
    : format_version_(format_version),
      encoder_{.fields = WireFields(format_version), .partition_type = std::move(partition_type)},
      stored_(avro::Schema::Parse(encoder_.AvroSchema())),
      decoder_(stored_.root(), encoder_.partition_type, /*column_stats=*/true) {}

void CodecPlan::Encode(const DataFile& file, avro::Encoder& out) const {
  out.Long(kStatusAdded);
  if (format_version_ == 1) {
    out.Long(0);  // The snapshot id.
  } else {
    for (int i = 0; i < kOptionalEntryFields; ++i) out.Present(false);
  }
  encoder_.Encode(file, out);
}

void CodecPlan::Decode(std::string_view bytes, DataFile& file) const {
  avro::Decoder in(bytes);
  if (const int32_t status = in.Int(); status != kStatusAdded) {
    avro::ThrowCorrupt(fmt::format("its entry has the status {}, not 1", status));
  }
  if (format_version_ == 1) {
    in.Long();
  } else {
    for (int i = 0; i < kOptionalEntryFields; ++i) {
      if (DecodePresence(in)) in.Long();
    }
  }
  decoder_.Decode(avro::Value(in, stored_.root()), file);
  if (in.remaining() > 0) {
    avro::ThrowCorrupt(fmt::format("{} bytes follow a file's last field", in.remaining()));
  }
}

bool DecodePresence(avro::Decoder& in) {
  const int64_t branch = in.Long();
  if (branch != 0 && branch != 1) avro::ThrowCorrupt("a union has no such branch");
  return branch == 1;
}

}  // namespace lakepact::iceberg
