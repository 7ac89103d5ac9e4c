#include "support/sql/vectors.h"

#include <arrow/array/util.h>
#include <arrow/util/bitmap_ops.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/columnar/arrays.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::sql {
namespace {

using columnar::ArrayPtr;

duckdb_type ScalarType(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::BOOL:
      return DUCKDB_TYPE_BOOLEAN;
    case arrow::Type::INT8:
      return DUCKDB_TYPE_TINYINT;
    case arrow::Type::INT16:
      return DUCKDB_TYPE_SMALLINT;
    case arrow::Type::NA:
    case arrow::Type::INT32:
      return DUCKDB_TYPE_INTEGER;
    case arrow::Type::INT64:
      return DUCKDB_TYPE_BIGINT;
    case arrow::Type::FLOAT:
      return DUCKDB_TYPE_FLOAT;
    case arrow::Type::DOUBLE:
      return DUCKDB_TYPE_DOUBLE;
    case arrow::Type::STRING:
      return DUCKDB_TYPE_VARCHAR;
    case arrow::Type::BINARY:
    case arrow::Type::FIXED_SIZE_BINARY:
      return DUCKDB_TYPE_BLOB;
    case arrow::Type::DATE32:
      return DUCKDB_TYPE_DATE;
    case arrow::Type::TIME64:
      return DUCKDB_TYPE_TIME;
    case arrow::Type::TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      if (timestamp.unit() == arrow::TimeUnit::NANO) return DUCKDB_TYPE_TIMESTAMP_NS;
      if (timestamp.unit() != arrow::TimeUnit::MICRO) break;
      return timestamp.timezone().empty() ? DUCKDB_TYPE_TIMESTAMP : DUCKDB_TYPE_TIMESTAMP_TZ;
    }
    default:
      break;
  }
  throw Error(codes::kUnsupported, "SQL cannot read values of type " + type.ToString());
}

TypeHandle StructType(const arrow::DataType& type) {
  std::vector<TypeHandle> owners;
  std::vector<duckdb_logical_type> types;
  std::vector<const char*> names;
  for (const auto& field : type.fields()) {
    types.push_back(owners.emplace_back(ToSqlType(*field)).get());
    names.push_back(field->name().c_str());
  }
  return TypeHandle(duckdb_create_struct_type(types.data(), names.data(), types.size()));
}

bool IsUuid(const arrow::Field& field) {
  return field.HasMetadata() &&
         field.metadata()->Get("ARROW:extension:name").ValueOr("") == "arrow.uuid";
}

void RequireUtf8(const std::shared_ptr<arrow::ArrayData>& data, const arrow::Field& field) {
  for (const auto& child : data->child_data) RequireUtf8(child, field);
  if (data->dictionary) RequireUtf8(data->dictionary, field);
  if (data->type->id() == arrow::Type::STRING &&
      !columnar::InvalidUtf8Rows(*arrow::MakeArray(data)).empty()) {
    throw Error(codes::kCorrupt,
                fmt::format("the column \"{}\" holds text that is not UTF-8", field.name()));
  }
}

// Little-endian, so the narrower integer is the first bytes of the wider.
template <size_t kWidth>
void FillNarrowed(char* out, const char* values, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(out + i * kWidth, values + i * sizeof(Int128), kWidth);
}

// DuckDB stores a decimal in the narrowest integer that holds its precision.
void FillFixedWidth(duckdb_vector vector, const arrow::Array& array) {
  auto* const out = static_cast<char*>(duckdb_vector_get_data(vector));
  const char* const values = columnar::ValueBytes(array)[0].data();
  if (array.type_id() == arrow::Type::DECIMAL128) {
    const int precision = static_cast<const arrow::DecimalType&>(*array.type()).precision();
    if (precision <= 4) return FillNarrowed<2>(out, values, array.length());
    if (precision <= 9) return FillNarrowed<4>(out, values, array.length());
    if (precision <= 18) return FillNarrowed<8>(out, values, array.length());
  }
  std::memcpy(out, values, array.type()->byte_width() * array.length());
}

void PointAt(std::string_view bytes, duckdb_string_t& out) {
  out = {};
  out.value.pointer.length = static_cast<uint32_t>(bytes.size());
  if (bytes.size() <= sizeof out.value.inlined.inlined) {
    bytes.copy(out.value.inlined.inlined, bytes.size());
  } else {
    std::memcpy(out.value.pointer.prefix, bytes.data(), sizeof out.value.pointer.prefix);
    out.value.pointer.ptr = const_cast<char*>(bytes.data());
  }
}

void FillBytes(duckdb_string_t* out, const arrow::Array& array) {
  const columnar::ValueBytes values(array);
  const int64_t count = array.length();
  for (int64_t i = 0; i < count; ++i) PointAt(values[i], out[i]);
}

// DuckDB flips the top bit, so that UUIDs sort as signed integers.
void FillUuids(duckdb_vector vector, const arrow::Array& array) {
  auto* const out = static_cast<duckdb_hugeint*>(duckdb_vector_get_data(vector));
  const columnar::ValueBytes values(array);
  for (int64_t i = 0; i < array.length(); ++i) {
    uint64_t halves[2];
    std::memcpy(halves, values[i].data(), sizeof halves);
    out[i] = {.lower = std::byteswap(halves[1]),
              .upper = static_cast<int64_t>(std::byteswap(halves[0]) ^ (uint64_t{1} << 63))};
  }
}

// The index of a null row may be anything.
void FillEncoded(duckdb_string_t* out, const arrow::Array& array,
                 const std::vector<duckdb_string_t>& dictionary) {
  const auto* const indexes = array.data()->GetValues<uint32_t>(1);
  const size_t last = dictionary.size() - 1;
  const int64_t count = array.length();
  for (int64_t i = 0; i < count; ++i) out[i] = dictionary[std::min<size_t>(indexes[i], last)];
}

void FillValidity(duckdb_vector vector, const arrow::Array& array) {
  if (array.null_count() == 0) return;
  duckdb_vector_ensure_validity_writable(vector);
  auto* const bits = reinterpret_cast<uint8_t*>(duckdb_vector_get_validity(vector));
  if (array.null_bitmap_data() == nullptr) {
    arrow::bit_util::SetBitsTo(bits, 0, array.length(), false);
  } else {
    arrow::internal::CopyBitmap(array.null_bitmap_data(), array.offset(), array.length(), bits, 0);
  }
}

bool IsEncodedText(const arrow::Array& array) {
  static const auto kType = arrow::dictionary(arrow::int32(), arrow::utf8());
  if (!array.type()->Equals(kType)) return false;
  const arrow::ArrayData& entries = *array.data()->dictionary;
  return entries.length > 0 && entries.GetNullCount() == 0;
}

}  // namespace

TypeHandle ToSqlType(const arrow::Field& field) {
  const arrow::DataType& type = *field.type();
  switch (type.id()) {
    case arrow::Type::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return TypeHandle(duckdb_create_decimal_type(decimal.precision(), decimal.scale()));
    }
    case arrow::Type::STRUCT:
      return StructType(type);
    case arrow::Type::LIST:
      return TypeHandle(duckdb_create_list_type(ToSqlType(*type.field(0)).get()));
    case arrow::Type::MAP: {
      const auto& map = static_cast<const arrow::MapType&>(type);
      return TypeHandle(duckdb_create_map_type(ToSqlType(*map.key_field()).get(),
                                               ToSqlType(*map.item_field()).get()));
    }
    default:
      return TypeHandle(
          duckdb_create_logical_type(IsUuid(field) ? DUCKDB_TYPE_UUID : ScalarType(type)));
  }
}

ColumnFeed::ColumnFeed(const arrow::Field& field, ArrayPtr array) : array_(std::move(array)) {
  if (IsEncodedText(*array_)) {
    dictionary_.resize(array_->data()->dictionary->length);
    FillBytes(dictionary_.data(), *arrow::MakeArray(array_->data()->dictionary));
  } else {
    array_ = columnar::Plain(array_);
  }
  RequireUtf8(array_->data(), field);
}

void ColumnFeed::Fill(duckdb_vector vector, int64_t offset, int64_t count) {
  held_.clear();
  const ArrayPtr slice = array_->Slice(offset, count);
  if (dictionary_.empty()) return FillArray(vector, slice);
  FillEncoded(static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector)), *slice, dictionary_);
  FillValidity(vector, *slice);
}

void ColumnFeed::FillArray(duckdb_vector vector, const ArrayPtr& array) {
  if (array->length() == 0) return;
  switch (array->type_id()) {
    case arrow::Type::NA:
      break;
    case arrow::Type::DICTIONARY:
      return FillArray(vector, columnar::Plain(array));
    case arrow::Type::BOOL: {
      auto* const out = static_cast<bool*>(duckdb_vector_get_data(vector));
      const auto& flags = static_cast<const arrow::BooleanArray&>(*array);
      for (int64_t i = 0; i < flags.length(); ++i) out[i] = flags.Value(i);
      break;
    }
    case arrow::Type::FIXED_SIZE_BINARY:
    case arrow::Type::BINARY:
      if (duckdb_get_type_id(TypeHandle(duckdb_vector_get_column_type(vector)).get()) ==
          DUCKDB_TYPE_UUID) {
        FillUuids(vector, *array);
        break;
      }
      [[fallthrough]];
    case arrow::Type::STRING:
      FillBytes(static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector)),
                *held_.emplace_back(array));
      break;
    case arrow::Type::STRUCT:
      FillFields(vector, columnar::Split(array).children);
      break;
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      FillCollection(vector, array);
      break;
    default:
      FillFixedWidth(vector, *array);
  }
  FillValidity(vector, *array);
}

void ColumnFeed::FillFields(duckdb_vector vector, const std::vector<ArrayPtr>& fields) {
  for (size_t i = 0; i < fields.size(); ++i) {
    FillArray(duckdb_struct_vector_get_child(vector, i), fields[i]);
  }
}

void ColumnFeed::FillCollection(duckdb_vector vector, const ArrayPtr& array) {
  const columnar::NestedParts parts = columnar::Split(array);
  auto* const entries = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector));
  for (int64_t i = 0; i < parts.length; ++i) {
    entries[i].offset = parts.offsets[i];
    entries[i].length = parts.offsets[i + 1] - parts.offsets[i];
  }
  duckdb_list_vector_reserve(vector, parts.offsets.back());
  duckdb_list_vector_set_size(vector, parts.offsets.back());
  if (array->type_id() == arrow::Type::MAP) {
    FillFields(duckdb_list_vector_get_child(vector), parts.children);
  } else {
    FillArray(duckdb_list_vector_get_child(vector), parts.children.front());
  }
}

}  // namespace lakepact::sql
