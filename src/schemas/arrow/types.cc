#include "schemas/arrow/types.h"

#include <arrow/type.h>
#include <fmt/format.h>
#include <string>

#include "lakepact/diagnostic.h"

namespace lakepact {
namespace {

std::shared_ptr<arrow::Field> ArrowField(const std::string& name, const DataType& type) {
  return arrow::field(name, ToArrowType(type), type.nullable);
}

std::shared_ptr<arrow::DataType> NestedArrowType(const DataType& type) {
  if (type.root == TypeRoot::kRow) {
    arrow::FieldVector fields;
    for (const DataField& child : type.children)
      fields.push_back(ArrowField(child.name, child.type));
    return arrow::struct_(fields);
  }
  const DataType& first = type.children.at(0).type;
  if (type.root == TypeRoot::kArray) return arrow::list(ArrowField("element", first));
  const DataType count{.root = TypeRoot::kInt, .nullable = false};
  return std::make_shared<arrow::MapType>(
      arrow::field("key", ToArrowType(first), /*nullable=*/false),
      ArrowField("value", type.root == TypeRoot::kMap ? type.children.at(1).type : count));
}

}  // namespace

std::shared_ptr<arrow::DataType> ToArrowType(const DataType& type) {
  if (IsNested(type)) return NestedArrowType(type);
  if (IsText(type)) return arrow::utf8();
  if (IsBytes(type)) return arrow::binary();
  switch (type.root) {
    case TypeRoot::kBoolean:
      return arrow::boolean();
    case TypeRoot::kTinyInt:
      return arrow::int8();
    case TypeRoot::kSmallInt:
      return arrow::int16();
    case TypeRoot::kInt:
      return arrow::int32();
    case TypeRoot::kBigInt:
      return arrow::int64();
    case TypeRoot::kFloat:
      return arrow::float32();
    case TypeRoot::kDouble:
      return arrow::float64();
    case TypeRoot::kDecimal:
      return arrow::decimal128(type.precision, type.scale);
    case TypeRoot::kDate:
      return arrow::date32();
    case TypeRoot::kTime:
      return arrow::time64(arrow::TimeUnit::MICRO);
    case TypeRoot::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TypeRoot::kTimestampLtz:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    default:
      throw Error(codes::kUnsupported,
                  fmt::format("the column type {} is not supported", ToString(type)));
  }
}

}  // namespace lakepact
