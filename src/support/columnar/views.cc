#include "support/columnar/views.h"

#include <arrow/array/array_base.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>

#include "support/columnar/status.h"

namespace lakepact::columnar {
namespace {

TypePtr PlainType(const TypePtr& type) {
  arrow::FieldVector fields = type->fields();
  for (auto& field : fields) field = field->WithType(PlainType(field->type()));
  switch (type->id()) {
    case arrow::Type::STRING_VIEW:
      return arrow::utf8();
    case arrow::Type::BINARY_VIEW:
      return arrow::binary();
    case arrow::Type::LIST:
      return arrow::list(fields[0]);
    case arrow::Type::LARGE_LIST:
      return arrow::large_list(fields[0]);
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(
          fields[0], static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(
          fields[0], static_cast<const arrow::MapType&>(*type).keys_sorted());
    case arrow::Type::STRUCT:
      return arrow::struct_(fields);
    case arrow::Type::DICTIONARY: {
      const auto& encoded = static_cast<const arrow::DictionaryType&>(*type);
      return arrow::dictionary(encoded.index_type(), PlainType(encoded.value_type()),
                               encoded.ordered());
    }
    case arrow::Type::EXTENSION: {
      const TypePtr& storage = static_cast<const arrow::ExtensionType&>(*type).storage_type();
      const TypePtr plain = PlainType(storage);
      return plain->Equals(storage) ? type : plain;
    }
    default:
      return type;
  }
}

}  // namespace

ArrayPtr WithoutViews(const ArrayPtr& array) {
  const TypePtr type = PlainType(array->type());
  if (type->Equals(array->type())) return array;
  return Unwrap(arrow::compute::Cast(*array, type), codes::kUnsupported, "cannot read Arrow views");
}

}  // namespace lakepact::columnar
