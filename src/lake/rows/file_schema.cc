#include "lake/rows/file_schema.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <string>
#include <utility>
#include "schemas/paimon/types.h"

namespace lakepact {
namespace {

arrow::FieldVector FileFields(const std::vector<DataField>& fields);

std::shared_ptr<arrow::Field> FileField(const std::string& name,
                                        std::shared_ptr<arrow::DataType> type, bool nullable,
                                        int id) {
  return arrow::field(name, std::move(type), nullable,
                      arrow::key_value_metadata({"PARQUET:field_id"}, {fmt::to_string(id)}));
}

// `owner` and `depth` place a collection's children, as for `ElementId`.
std::shared_ptr<arrow::DataType> FileType(const DataType& type, int owner, int depth) {
  if (IsTimestamp(type) && type.precision > 6) {
    return arrow::timestamp(arrow::TimeUnit::NANO, type.root == TypeRoot::kTimestamp ? "" : "UTC");
  }
  if (!IsNested(type)) return ToArrowType(type);
  if (type.root == TypeRoot::kRow) return arrow::struct_(FileFields(type.children));
  const auto last = [&](const char* name, const DataType& child) {
    return FileField(name, FileType(child, owner, depth + 1), child.nullable,
                     paimon::ElementId(owner, depth));
  };
  const DataType& first = type.children.at(0).type;
  if (type.root == TypeRoot::kArray) return arrow::list(last("element", first));
  const DataType count{.root = TypeRoot::kInt, .nullable = false};
  return std::make_shared<arrow::MapType>(
      FileField("key", FileType(first, owner, depth + 1), false, paimon::MapKeyId(owner, depth)),
      last("value", type.root == TypeRoot::kMap ? type.children.at(1).type : count));
}

arrow::FieldVector FileFields(const std::vector<DataField>& fields) {
  arrow::FieldVector result;
  for (const DataField& field : fields) {
    result.push_back(
        FileField(field.name, FileType(field.type, field.id, 1), field.type.nullable, field.id));
  }
  return result;
}

}  // namespace

std::shared_ptr<arrow::Schema> ToFileSchema(const std::vector<DataField>& fields) {
  return arrow::schema(FileFields(fields));
}

}  // namespace lakepact
