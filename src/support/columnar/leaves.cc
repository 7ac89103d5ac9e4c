#include "support/columnar/leaves.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>

#include "lakepact/diagnostic.h"

namespace lakepact::columnar {
namespace {

TypePtr WithFields(const arrow::DataType& type, const arrow::FieldVector& fields) {
  switch (type.id()) {
    case arrow::Type::STRUCT:
      return arrow::struct_(fields);
    case arrow::Type::LIST:
      return arrow::list(fields[0]);
    case arrow::Type::LARGE_LIST:
      return arrow::large_list(fields[0]);
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(fields[0],
                                    static_cast<const arrow::FixedSizeListType&>(type).list_size());
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(fields[0]);
    default:
      throw Error(codes::kUnsupported, "cannot read values of type " + type.ToString());
  }
}

}  // namespace

ArrayPtr MapLeaves(const ArrayPtr& array, const std::function<ArrayPtr(const ArrayPtr&)>& change) {
  if (array->data()->child_data.empty() && array->type_id() != arrow::Type::STRUCT) {
    return change(array);
  }
  if (array->type_id() == arrow::Type::EXTENSION) {
    return MapLeaves(static_cast<const arrow::ExtensionArray&>(*array).storage(), change);
  }
  const auto data = array->data()->Copy();
  arrow::FieldVector fields = array->type()->fields();
  bool changed = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    const ArrayPtr before = arrow::MakeArray(data->child_data[i]);
    const ArrayPtr after = MapLeaves(before, change);
    changed |= after != before;
    data->child_data[i] = after->data();
    fields[i] = fields[i]->WithType(after->type());
  }
  if (!changed) return array;
  data->type = WithFields(*array->type(), fields);
  return arrow::MakeArray(data);
}

}  // namespace lakepact::columnar
