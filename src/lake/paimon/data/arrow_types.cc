#include "lake/paimon/data/arrow_types.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::paimon {
namespace {

class Converter {
 public:
  explicit Converter(bool for_file) : for_file_(for_file) {}

  arrow::FieldVector Fields(const std::vector<DataField>& fields) const {
    arrow::FieldVector result;
    for (const DataField& field : fields) {
      result.push_back(
          Field(field.name, Type(field.type, field.id, 1), field.type.nullable, field.id));
    }
    return result;
  }

  // `owner` and `depth` place a collection's children, as for `ElementId`.
  std::shared_ptr<arrow::DataType> Type(const DataType& type, int owner, int depth) const {
    if (!IsNested(type)) return Primitive(type);
    if (type.root == TypeRoot::kRow) return arrow::struct_(Fields(type.children));
    const auto last = [&](const char* name, const DataType& child) {
      return Field(name, Type(child, owner, depth + 1), child.nullable, ElementId(owner, depth));
    };
    const DataType& first = type.children.at(0).type;
    if (type.root == TypeRoot::kArray) return arrow::list(last("element", first));
    const DataType count{.root = TypeRoot::kInt, .nullable = false};
    return std::make_shared<arrow::MapType>(
        Field("key", Type(first, owner, depth + 1), false, MapKeyId(owner, depth)),
        last("value", type.root == TypeRoot::kMap ? type.children.at(1).type : count));
  }

 private:
  std::shared_ptr<arrow::Field> Field(const std::string& name,
                                      std::shared_ptr<arrow::DataType> type, bool nullable,
                                      int id) const {
    return arrow::field(name, std::move(type), nullable,
                        for_file_
                            ? arrow::key_value_metadata({"PARQUET:field_id"}, {fmt::to_string(id)})
                            : nullptr);
  }

  std::shared_ptr<arrow::DataType> Primitive(const DataType& type) const {
    const auto unit =
        for_file_ && type.precision > 6 ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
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
        return arrow::timestamp(unit);
      case TypeRoot::kTimestampLtz:
        return arrow::timestamp(unit, "UTC");
      default:
        throw Error(codes::kUnsupported,
                    fmt::format("the column type {} is not supported", ToString(type)));
    }
  }

  bool for_file_;
};

}  // namespace

std::shared_ptr<arrow::DataType> ToArrowType(const DataType& type) {
  return Converter(/*for_file=*/false).Type(type, 0, 1);
}

std::shared_ptr<arrow::Schema> ToFileSchema(const std::vector<DataField>& fields) {
  return arrow::schema(Converter(/*for_file=*/true).Fields(fields));
}

}  // namespace lakepact::paimon
