#include "formats/datafile/promotion.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <array>
#include <utility>

#include "support/columnar/status.h"

namespace lakepact::datafile {
namespace {

using arrow::Type;
using columnar::ArrayPtr;
using columnar::TypePtr;

bool IsBytes(Type::type id) {
  return arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id) ||
         id == Type::FIXED_SIZE_BINARY;
}

const arrow::DecimalType& AsDecimal(const arrow::DataType& type) {
  return static_cast<const arrow::DecimalType&>(type);
}

int64_t NanosPerUnit(const arrow::DataType& type) {
  constexpr std::array<int64_t, 4> kNanos = {1'000'000'000, 1'000'000, 1'000, 1};
  switch (type.id()) {
    case Type::DATE32:
      return 86'400 * kNanos[arrow::TimeUnit::SECOND];
    case Type::INT32:  // Paimon's times in ORC.
    case Type::DATE64:
      return kNanos[arrow::TimeUnit::MILLI];
    case Type::TIMESTAMP:
      return kNanos[static_cast<const arrow::TimestampType&>(type).unit()];
    default:
      return kNanos[static_cast<const arrow::TimeType&>(type).unit()];
  }
}

ArrayPtr Relabel(const ArrayPtr& array, const TypePtr& type) {
  const auto data = array->data()->Copy();
  data->type = type;
  return arrow::MakeArray(data);
}

template <typename Stored>
ArrayPtr Rescale(const ArrayPtr& array, const TypePtr& type, int64_t from, int64_t to) {
  const auto* values = array->data()->GetValues<Stored>(1);
  std::vector<int64_t> scaled(array->length());
  const int64_t factor = from >= to ? from / to : to / from;
  for (int64_t i = 0; i < array->length(); ++i) {
    if (from < to) {
      scaled[i] = values[i] / factor - (values[i] % factor < 0 ? 1 : 0);
    } else if (__builtin_mul_overflow(values[i], factor, &scaled[i]) && array->IsValid(i)) {
      return nullptr;
    }
  }
  return arrow::MakeArray(arrow::ArrayData::Make(
      type, array->length(),
      {columnar::Validity(*array), arrow::Buffer::FromVector(std::move(scaled))}));
}

ArrayPtr PromoteTime(const ArrayPtr& array, const TypePtr& type) {
  if (array->type_id() == Type::INT64) return Relabel(array, type);
  const int64_t from = NanosPerUnit(*array->type());
  const int64_t to = NanosPerUnit(*type);
  if (array->type()->byte_width() == 4) return Rescale<int32_t>(array, type, from, to);
  return from == to ? Relabel(array, type) : Rescale<int64_t>(array, type, from, to);
}

struct ScalarMaker {
  using Result = std::shared_ptr<arrow::Scalar>;
  Result operator()(std::monostate /*null*/) const { return arrow::MakeNullScalar(type); }
  Result operator()(const std::string& bytes) const {
    return std::make_shared<arrow::BinaryScalar>(bytes);
  }
  Result operator()(Int128 unscaled) const {
    const arrow::Decimal128 value(static_cast<int64_t>(unscaled >> 64),
                                  static_cast<uint64_t>(unscaled));
    return std::make_shared<arrow::Decimal128Scalar>(
        value, type->id() == Type::DECIMAL128 ? type : arrow::decimal128(38, 0));
  }
  template <typename Number>
  Result operator()(Number number) const {
    return std::make_shared<typename arrow::CTypeTraits<Number>::ScalarType>(number);
  }

  TypePtr type;
};

}  // namespace

bool CanPromote(const arrow::DataType& from, const arrow::DataType& to) {
  const Type::type id = from.id();
  if (arrow::is_nested(id)) return false;
  if (from.Equals(to)) return true;
  switch (to.id()) {
    case Type::DOUBLE:
      return id == Type::FLOAT;
    case Type::DECIMAL128:
      return arrow::is_decimal(id) && AsDecimal(from).scale() == AsDecimal(to).scale();
    case Type::DATE32:
      return id == Type::INT32 || id == Type::DATE64;
    case Type::TIME64:
      return arrow::is_time(id) || id == Type::INT32 || id == Type::INT64;
    case Type::TIMESTAMP:
      return id == Type::TIMESTAMP || arrow::is_date(id) || id == Type::INT64;
    default:
      return (arrow::is_integer(id) && arrow::is_integer(to.id())) ||
             (IsBytes(id) && IsBytes(to.id()));
  }
}

ArrayPtr TryPromote(const ArrayPtr& array, const TypePtr& type) {
  if (array->type()->Equals(type)) return array;
  if (array->type_id() == Type::EXTENSION) {
    return TryPromote(static_cast<const arrow::ExtensionArray&>(*array).storage(), type);
  }
  if (array->type_id() == Type::DICTIONARY) return TryPromote(columnar::Plain(array), type);
  if (type->id() == Type::TIMESTAMP || type->id() == Type::TIME64) return PromoteTime(array, type);
  if (array->type_id() == Type::DECIMAL128 &&
      AsDecimal(*array->type()).precision() <= AsDecimal(*type).precision()) {
    return Relabel(array, type);
  }
  return columnar::TryCast(array, type);
}

ArrayPtr TryMakeValue(const Datum& value, const TypePtr& type) {
  const auto scalar = std::visit(ScalarMaker{type}, value);
  if (!CanPromote(*scalar->type, *type)) return nullptr;
  return TryPromote(columnar::Unwrap(arrow::MakeArrayFromScalar(*scalar, 1)), type);
}

}  // namespace lakepact::datafile
