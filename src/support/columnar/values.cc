#include "support/columnar/values.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/type.h>
#include <cstring>
#include <string>

#include "lakepact/diagnostic.h"

namespace lakepact::columnar {
namespace {

constexpr int kMaxIntegerDecimalDigits = 18;

template <typename T>
T Load(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

Int128 SignedLittleEndian(std::string_view bytes) {
  UInt128 value = static_cast<signed char>(bytes.back()) < 0 ? ~UInt128{0} : 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return static_cast<Int128>(value);
}

int64_t MicrosPerUnit(arrow::TimeUnit::type unit) {
  return unit == arrow::TimeUnit::MILLI ? 1000 : 1;
}

// Integers may be of any width, since Parquet widens or narrows Arrow's.
Datum FromLittleEndian(const arrow::DataType& type, std::string_view bytes) {
  const auto integer = [&] { return static_cast<int64_t>(SignedLittleEndian(bytes)); };
  switch (type.id()) {
    case arrow::Type::BOOL:
      return integer() != 0;
    case arrow::Type::INT8:
    case arrow::Type::INT16:
    case arrow::Type::INT32:
    case arrow::Type::DATE32:
      return static_cast<int32_t>(integer());
    case arrow::Type::INT64:
      return integer();
    case arrow::Type::TIME32:
    case arrow::Type::TIME64:
      return integer() * MicrosPerUnit(static_cast<const arrow::TimeType&>(type).unit());
    case arrow::Type::TIMESTAMP:
      return integer() * MicrosPerUnit(static_cast<const arrow::TimestampType&>(type).unit());
    case arrow::Type::FLOAT:
      return Load<float>(bytes);
    case arrow::Type::DOUBLE:
      return Load<double>(bytes);
    case arrow::Type::DECIMAL128:
      return SignedLittleEndian(bytes);
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
    case arrow::Type::FIXED_SIZE_BINARY:
      return std::string(bytes);
    default:
      throw Error(codes::kUnsupported, "a data file cannot hold the type " + type.ToString());
  }
}

}  // namespace

std::string_view BytesAt(const arrow::ArrayData& array, int64_t row) {
  const int width = array.type->byte_width();
  if (width > 0) {
    return {array.GetValues<char>(1, (array.offset + row) * width), static_cast<size_t>(width)};
  }
  const auto* offsets = array.GetValues<int32_t>(1);
  return {array.GetValues<char>(2, offsets[row]),
          static_cast<size_t>(offsets[row + 1] - offsets[row])};
}

Datum DatumAt(const arrow::Array& array, int64_t row) {
  if (array.IsNull(row)) return {};
  if (array.type_id() == arrow::Type::DICTIONARY) {
    const auto& encoded = static_cast<const arrow::DictionaryArray&>(array);
    return DatumAt(*encoded.dictionary(), encoded.GetValueIndex(row));
  }
  if (array.type_id() == arrow::Type::BOOL) {
    return static_cast<const arrow::BooleanArray&>(array).Value(row);
  }
  return FromLittleEndian(*array.type(), BytesAt(*array.data(), row));
}

Datum DecodeBound(const arrow::DataType& type, std::string_view bytes) {
  if (type.id() == arrow::Type::DECIMAL128 &&
      static_cast<const arrow::DecimalType&>(type).precision() > kMaxIntegerDecimalDigits) {
    return SignedLittleEndian(std::string(bytes.rbegin(), bytes.rend()));
  }
  return FromLittleEndian(type, bytes);
}

}  // namespace lakepact::columnar
