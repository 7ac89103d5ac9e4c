#include "lake/iceberg/partition_tuple.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "lake/iceberg/avro_schema.h"
#include "lake/iceberg/decimal.h"
#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {
namespace {

constexpr size_t kUuidSize = 16;

std::string Timestamp(std::string_view unit, bool utc) {
  return fmt::format(R"({{"type":"long","logicalType":"timestamp-{}","adjust-to-utc":{}}})", unit,
                     utc);
}

/// Named after its field, since a schema may define a name only once.
std::string Fixed(const Field& field, size_t size, std::string_view attributes) {
  return fmt::format(R"({{"type":"fixed","name":"fixed_{}","size":{}{}}})", field.id, size,
                     attributes);
}

std::string AvroType(const Field& field) {
  const Type& type = field.type;
  switch (type.id) {
    case TypeId::kBoolean:
    case TypeId::kInt:
    case TypeId::kLong:
    case TypeId::kFloat:
    case TypeId::kDouble:
    case TypeId::kString:
      return ToString(type);
    case TypeId::kUnknown:
      return "null";
    case TypeId::kBinary:
      return "bytes";
    case TypeId::kDate:
      return R"({"type":"int","logicalType":"date"})";
    case TypeId::kTime:
      return R"({"type":"long","logicalType":"time-micros"})";
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return Timestamp("micros", type.id == TypeId::kTimestampTz);
    case TypeId::kTimestampNs:
    case TypeId::kTimestampTzNs:
      return Timestamp("nanos", type.id == TypeId::kTimestampTzNs);
    case TypeId::kUuid:
      return Fixed(field, kUuidSize, R"(,"logicalType":"uuid")");
    case TypeId::kFixed:
      return Fixed(field, static_cast<size_t>(type.length), "");
    case TypeId::kDecimal:
      return Fixed(field, DecimalWidth(type.precision),
                   fmt::format(R"(,"logicalType":"decimal","precision":{},"scale":{})",
                               type.precision, type.scale));
    default:
      throw Error(codes::kInvalidArgument, fmt::format("the partition field {:?} cannot be a {}",
                                                       field.name, ToString(type)));
  }
}

[[noreturn]] void ThrowMisfit(const Field& field) {
  throw Error(codes::kInvalidArgument, fmt::format("the partition value of {:?} is not a {}",
                                                   field.name, ToString(field.type)));
}

template <typename T>
const T& PartitionValueAs(const Field& field, const Datum& value) {
  const T* held = std::get_if<T>(&value);
  if (held == nullptr) ThrowMisfit(field);
  return *held;
}

void EncodeFixed(const Field& field, const Datum& value, size_t size, avro::Encoder& out) {
  if (PartitionValueAs<std::string>(field, value).size() != size) ThrowMisfit(field);
  out.Fixed(PartitionValueAs<std::string>(field, value));
}

void EncodeValue(const Field& field, const Datum& value, avro::Encoder& out) {
  switch (field.type.id) {
    case TypeId::kBoolean:
      return out.Bool(PartitionValueAs<bool>(field, value));
    case TypeId::kInt:
    case TypeId::kDate:
      return out.Long(PartitionValueAs<int32_t>(field, value));
    case TypeId::kFloat:
      return out.Float(PartitionValueAs<float>(field, value));
    case TypeId::kDouble:
      return out.Double(PartitionValueAs<double>(field, value));
    case TypeId::kString:
    case TypeId::kBinary:
      return out.Bytes(PartitionValueAs<std::string>(field, value));
    case TypeId::kUuid:
      return EncodeFixed(field, value, kUuidSize, out);
    case TypeId::kFixed:
      return EncodeFixed(field, value, static_cast<size_t>(field.type.length), out);
    case TypeId::kDecimal: {
      const size_t width = DecimalWidth(field.type.precision);
      if (ShortestWidth(PartitionValueAs<Int128>(field, value)) > width) ThrowMisfit(field);
      return out.Fixed(ToBigEndian(PartitionValueAs<Int128>(field, value), width));
    }
    default:
      return out.Long(PartitionValueAs<int64_t>(field, value));
  }
}

Datum DecodeValue(avro::Value value, TypeId wanted) {
  switch (value.type().kind) {
    case avro::Kind::kBoolean:
      return value.Bool();
    case avro::Kind::kInt:
      return wanted == TypeId::kLong ? Datum(value.Long()) : Datum(value.Int());
    case avro::Kind::kLong:
      return value.Long();
    case avro::Kind::kFloat:
      return wanted == TypeId::kDouble ? Datum(value.Double()) : Datum(value.Float());
    case avro::Kind::kDouble:
      return value.Double();
    default:
      if (value.type().logical_type == "decimal") return FromBigEndian(value.Bytes());
      return value.String();
  }
}

}  // namespace

std::string PartitionAvroSchema(std::span<const Field> type) {
  std::vector<std::string> fields;
  std::set<std::string> names;
  for (const Field& field : type) {
    std::string name = AvroName(field.name);
    while (!names.insert(name).second) name += '_';
    fields.push_back(AvroField(field.id, name, AvroType(field), field.type.id == TypeId::kUnknown));
  }
  return AvroRecord("r102", fields);
}

void EncodePartition(std::span<const Field> type, std::span<const Datum> values,
                     avro::Encoder& out) {
  if (values.size() != type.size()) {
    throw Error(codes::kInvalidArgument,
                fmt::format("a partition has {} values for {} fields", values.size(), type.size()));
  }
  for (size_t i = 0; i < type.size(); ++i) {
    if (type[i].type.id == TypeId::kUnknown) continue;
    if (out.Present(!IsNull(values[i]))) EncodeValue(type[i], values[i], out);
  }
}

PartitionDecoder::PartitionDecoder(const avro::Type& stored, std::span<const Field> wanted)
    : width_(wanted.empty() ? stored.fields.size() : wanted.size()) {
  const auto position_of = [&](const avro::Field& field) {
    return static_cast<size_t>(std::ranges::find(wanted, field.id, &Field::id) - wanted.begin());
  };
  const bool by_id = std::ranges::all_of(
      stored.fields, [&](const avro::Field& field) { return position_of(field) < wanted.size(); });
  if (!by_id && stored.fields.size() != width_) {
    avro::ThrowCorrupt("its partition fields are not those of its spec");
  }
  for (const avro::Field& field : stored.fields) {
    const size_t position = by_id ? position_of(field) : field.index;
    slots_.push_back({position, wanted.empty() ? TypeId::kUnknown : wanted[position].type.id});
  }
}

void PartitionDecoder::Decode(avro::Value record, std::span<Datum> values) const {
  if (record.type().fields.size() != slots_.size()) {
    avro::ThrowCorrupt("its partition tuples differ in type");
  }
  record.Fields([&](const avro::Field& field, avro::Value value) {
    const Slot& slot = slots_[field.index];
    values[slot.position] = DecodeValue(value, slot.type);
  });
}

}  // namespace lakepact::iceberg
