#include "formats/avro/columns/columns.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/extension/uuid.h>
#include <arrow/record_batch.h>
#include <arrow/util/decimal.h>
#include <fmt/format.h>
#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "formats/avro/value.h"
#include "support/columnar/field_ids.h"
#include "support/columnar/status.h"

namespace lakepact::datafile {
namespace {

using avro::Kind;
using columnar::TypePtr;

// Named types can be reused, so a short schema can stand for any number of fields.
constexpr int kMaxFields = 100'000;

// The most digits after the point that Arrow can spell.
constexpr int kMaxWideScale = 76;

// Maps whose keys are not strings are stored as arrays of records.
const avro::Type* PairOf(const avro::Type& type) {
  if (type.kind != Kind::kArray || type.logical_type != "map") return nullptr;
  const avro::Type& pair = type.children[0]->NonNull();
  return pair.fields.size() == 2 ? &pair : nullptr;
}

TypePtr IntegerType(const avro::Type& type) {
  const std::string_view name = type.logical_type;
  if (type.kind == Kind::kInt) {
    if (name == "time-millis") return arrow::time32(arrow::TimeUnit::MILLI);
    return name == "date" ? arrow::date32() : arrow::int32();
  }
  if (name == "time-micros") return arrow::time64(arrow::TimeUnit::MICRO);
  const std::string zone = name.starts_with("local-") || !type.adjusts_to_utc ? "" : "UTC";
  if (name.ends_with("timestamp-millis")) return arrow::timestamp(arrow::TimeUnit::MILLI, zone);
  if (name.ends_with("timestamp-micros")) return arrow::timestamp(arrow::TimeUnit::MICRO, zone);
  if (name.ends_with("timestamp-nanos")) return arrow::timestamp(arrow::TimeUnit::NANO, zone);
  return arrow::int64();
}

// Other fixed types become binary, since each null of a fixed type would take the declared size.
TypePtr BytesType(const avro::Type& type) {
  if (type.logical_type == "uuid" && type.size == 16) return arrow::extension::uuid();
  if (type.precision == 0 || type.scale > std::min(type.precision, kMaxWideScale)) {
    return arrow::binary();
  }
  return arrow::Decimal128Type::Make(type.precision, type.scale).ValueOr(arrow::utf8());
}

// For a union of several types besides null. Null if a branch is nested, bytes or a time.
TypePtr CommonType(const avro::Type& choice) {
  const auto has_only = [&](std::initializer_list<Kind> kinds) {
    return std::ranges::all_of(choice.children, [&](const avro::Type* branch) {
      const bool is_plain = branch->logical_type.empty() || branch->kind == Kind::kString;
      return branch->kind == Kind::kNull ||
             (is_plain && std::ranges::contains(kinds, branch->kind));
    });
  };
  using enum avro::Kind;
  if (has_only({kInt, kLong})) return arrow::int64();
  if (has_only({kFloat, kDouble})) return arrow::float64();
  return has_only({kBoolean, kInt, kLong, kFloat, kDouble, kString, kEnum}) ? arrow::utf8()
                                                                            : nullptr;
}

// The exact text of a value that is no string in a column of text.
std::string Spell(avro::Value value) {
  switch (value.type().kind) {
    case Kind::kBoolean:
      return fmt::to_string(value.Bool());
    case Kind::kInt:
    case Kind::kLong:
      return fmt::to_string(value.Long());
    case Kind::kFloat:
      return fmt::to_string(value.Float());
    case Kind::kDouble:
      return fmt::to_string(value.Double());
    case Kind::kEnum:
      return std::string(value.Symbol());
    default:
      const std::string_view bytes = value.Bytes();
      const auto number = arrow::Decimal256::FromBigEndian(
          reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int32_t>(bytes.size()));
      if (!number.ok()) avro::ThrowCorrupt("a decimal does not have 1 to 32 bytes");
      return number->ToString(value.type().scale);
  }
}

class SchemaConverter {
 public:
  arrow::FieldVector Fields(const avro::Type& record) {
    arrow::FieldVector fields;
    for (const avro::Field& field : record.fields) {
      const auto named = arrow::field(field.name, Convert(*field.type));
      fields.push_back(field.id == avro::kNoId ? named : columnar::WithFieldId(named, field.id));
    }
    return fields;
  }

 private:
  TypePtr Convert(const avro::Type& declared) {
    if (++count_ > kMaxFields) avro::ThrowCorrupt("its schema has too many fields");
    const auto is_value = [](const avro::Type* branch) { return branch->kind != Kind::kNull; };
    if (declared.kind == Kind::kUnion && std::ranges::none_of(declared.children, is_value)) {
      return arrow::null();
    }
    if (declared.kind == Kind::kUnion && std::ranges::count_if(declared.children, is_value) > 1) {
      const TypePtr common = CommonType(declared);
      return common ? common : Opaque();
    }
    return declared.has_bytes ? ConvertValue(declared.NonNull()) : arrow::null();
  }

  TypePtr ConvertValue(const avro::Type& type) {
    switch (type.kind) {
      case Kind::kBoolean:
        return arrow::boolean();
      case Kind::kInt:
      case Kind::kLong:
        return IntegerType(type);
      case Kind::kFloat:
        return arrow::float32();
      case Kind::kDouble:
        return arrow::float64();
      case Kind::kString:
      case Kind::kEnum:
        return arrow::utf8();
      case Kind::kBytes:
      case Kind::kFixed:
        return BytesType(type);
      case Kind::kRecord:
        return arrow::struct_(Fields(type));
      case Kind::kMap:
        return arrow::map(arrow::utf8(), Convert(*type.children[0]));
      case Kind::kArray:
        if (const avro::Type* pair = PairOf(type)) {
          return arrow::map(Convert(*pair->fields[0].type), Convert(*pair->fields[1].type));
        }
        return arrow::list(Convert(*type.children[0]));
      default:
        return Opaque();
    }
  }

  static TypePtr Opaque() { return arrow::dense_union(arrow::FieldVector()); }

  int count_ = 0;
};

void CheckBuilt(const arrow::Status& status) { columnar::Check(status, codes::kCorrupt); }

}  // namespace

// Builds one selected field. A map is built as a list of structs.
class AvroColumns::Column {
 public:
  Column(const avro::Type& declared, const StoredField& field) : id_(field.type->id()) {
    const avro::Type& type = declared.NonNull();
    if (id_ == arrow::Type::STRUCT) {
      MakeStruct(type, field);
    } else if (id_ == arrow::Type::LIST || id_ == arrow::Type::MAP) {
      MakeList(type, field);
    } else {
      MakePrimitive(field.leaf < 0 ? arrow::null() : field.type);
    }
  }

  void Append(avro::Value value) {
    if (value.is_null()) return CheckBuilt(builder_->AppendNull());
    switch (id_) {
      case arrow::Type::BOOL:
        return Add<arrow::BooleanBuilder>(value.Bool());
      case arrow::Type::INT32:
        return Add<arrow::Int32Builder>(value.Int());
      case arrow::Type::DATE32:
        return Add<arrow::Date32Builder>(value.Int());
      case arrow::Type::TIME32:
        return Add<arrow::Time32Builder>(value.Int());
      case arrow::Type::INT64:
        return Add<arrow::Int64Builder>(value.Long());
      case arrow::Type::TIME64:
        return Add<arrow::Time64Builder>(value.Long());
      case arrow::Type::TIMESTAMP:
        return Add<arrow::TimestampBuilder>(value.Long());
      case arrow::Type::FLOAT:
        return Add<arrow::FloatBuilder>(value.Float());
      case arrow::Type::DOUBLE:
        return Add<arrow::DoubleBuilder>(value.Double());
      case arrow::Type::FIXED_SIZE_BINARY:
        return Add<arrow::FixedSizeBinaryBuilder>(value.Bytes());
      case arrow::Type::STRING:
        if (value.type().kind != Kind::kString) return Add<arrow::BinaryBuilder>(Spell(value));
        [[fallthrough]];
      case arrow::Type::BINARY:
        return Add<arrow::BinaryBuilder>(value.Bytes());
      case arrow::Type::DECIMAL128:
        return AppendDecimal(value.Bytes());
      case arrow::Type::STRUCT:
        return AppendRecord(value);
      case arrow::Type::LIST:
      case arrow::Type::MAP:
        return AppendItems(value);
      default:
        value.Skip();
        return CheckBuilt(builder_->AppendNull());
    }
  }

  std::shared_ptr<arrow::ArrayData> Finish() {
    std::shared_ptr<arrow::ArrayData> data;
    CheckBuilt(builder_->FinishInternal(&data));
    builder_->Reset();
    return data;
  }

 private:
  Column() = default;

  void MakePrimitive(const TypePtr& type) {
    id_ = type->id();
    builder_ = columnar::Unwrap(arrow::MakeBuilder(type));
  }

  void MakeStruct(const avro::Type& record, const StoredField& field) {
    for (const avro::Field& stored : record.fields) {
      const StoredField& child = field.children[stored.index];
      children_.push_back(child.selected ? std::make_unique<Column>(*stored.type, child) : nullptr);
      if (child.selected && !stored.type->has_bytes) empty_fields_.push_back(stored.index);
    }
    JoinChildren();
  }

  void JoinChildren() {
    arrow::FieldVector fields;
    std::vector<std::shared_ptr<arrow::ArrayBuilder>> builders;
    for (const auto& child : children_) {
      if (!child) continue;
      fields.push_back(arrow::field("", child->builder_->type()));
      builders.push_back(child->builder_);
    }
    id_ = arrow::Type::STRUCT;
    builder_ = std::make_shared<arrow::StructBuilder>(
        arrow::struct_(fields), arrow::default_memory_pool(), std::move(builders));
  }

  void MakeList(const avro::Type& type, const StoredField& field) {
    std::unique_ptr<Column> item(new Column());
    if (id_ == arrow::Type::LIST) {
      item = std::make_unique<Column>(*type.children[0], field.children[0]);
    } else if (const avro::Type* pair = PairOf(type)) {
      item->MakeStruct(*pair, field);
    } else {
      const avro::Type key{.kind = Kind::kString};
      item->children_.push_back(std::make_unique<Column>(key, field.children[0]));
      item->children_.push_back(std::make_unique<Column>(*type.children[0], field.children[1]));
      item->JoinChildren();
    }
    builder_ = std::make_shared<arrow::ListBuilder>(arrow::default_memory_pool(), item->builder_);
    children_.push_back(std::move(item));
  }

  template <typename Builder, typename... Values>
  void Add(const Values&... values) {
    CheckBuilt(static_cast<Builder&>(*builder_).Append(values...));
  }

  void AppendDecimal(std::string_view bytes) {
    const auto value = arrow::Decimal128::FromBigEndian(
        reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int32_t>(bytes.size()));
    if (!value.ok()) avro::ThrowCorrupt("a decimal does not have 1 to 16 bytes");
    Add<arrow::Decimal128Builder>(*value);
  }

  void AppendRecord(avro::Value record) {
    Add<arrow::StructBuilder>();
    for (const size_t index : record.type().stored_fields) {
      const avro::Value value(record.decoder(), *record.type().fields[index].type);
      if (children_[index]) {
        children_[index]->Append(value);
      } else {
        value.Skip();
      }
    }
    for (const size_t index : empty_fields_) CheckBuilt(children_[index]->builder_->AppendNull());
  }

  void AppendItems(avro::Value list) {
    Add<arrow::ListBuilder>();
    avro::Decoder& in = list.decoder();
    const avro::Type& type = *list.type().children[0];
    Column& item = *children_[0];
    while (size_t count = in.BlockCount()) {
      if (list.type().kind == Kind::kMap) {
        for (; count > 0; --count) item.AppendEntry(in, type);
      } else {
        if (!type.has_bytes) avro::ThrowCorrupt("an array's items hold no data");
        for (; count > 0; --count) item.Append(avro::Value(in, type));
      }
    }
  }

  void AppendEntry(avro::Decoder& in, const avro::Type& value) {
    Add<arrow::StructBuilder>();
    children_[0]->Add<arrow::BinaryBuilder>(in.Bytes());
    children_[1]->Append(avro::Value(in, value));
  }

  arrow::Type::type id_ = arrow::Type::NA;
  std::shared_ptr<arrow::ArrayBuilder> builder_;
  /// A record has one for each field, which is null unless it is selected.
  std::vector<std::unique_ptr<Column>> children_;
  /// The selected fields that take no bytes.
  std::vector<size_t> empty_fields_;
};

std::shared_ptr<arrow::Schema> ToArrowSchema(const avro::Type& record) {
  if (record.NonNull().kind != Kind::kRecord) avro::ThrowCorrupt("it does not hold records");
  return arrow::schema(SchemaConverter().Fields(record.NonNull()));
}

AvroColumns::AvroColumns(const avro::Type& record, const StoredField& root)
    : record_(record), root_(std::make_unique<Column>(record, root)) {}

AvroColumns::~AvroColumns() = default;

void AvroColumns::Append(avro::Decoder& in) {
  // Paimon declares its rows as a union with null.
  const avro::Value value(in, record_);
  if (value.type().kind != Kind::kRecord || &value.type() != &record_.NonNull()) {
    avro::ThrowCorrupt("a row is not a record");
  }
  root_->Append(value);
}

std::shared_ptr<arrow::RecordBatch> AvroColumns::Finish() {
  const auto data = root_->Finish();
  return arrow::RecordBatch::Make(arrow::schema(data->type->fields()), data->length,
                                  data->child_data);
}

}  // namespace lakepact::datafile
