#include "formats/datafile/format_reader.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <algorithm>
#include <utility>

#include "support/base/text.h"
#include "support/columnar/field_ids.h"

namespace lakepact::datafile {
namespace {

columnar::TypePtr PlainType(const columnar::TypePtr& type) {
  if (type->id() == arrow::Type::EXTENSION) {
    return PlainType(static_cast<const arrow::ExtensionType&>(*type).storage_type());
  }
  if (type->id() == arrow::Type::DICTIONARY) {
    return PlainType(static_cast<const arrow::DictionaryType&>(*type).value_type());
  }
  return type;
}

struct Describer {
  StoredField Describe(const arrow::Field& field) {
    StoredField stored{.name = field.name(),
                       .type = PlainType(field.type()),
                       .id = columnar::FieldId(field, id_key)};
    if (!arrow::is_nested(stored.type->id())) stored.leaf = leaves++;
    for (const auto& child : ChildFields(*stored.type)) stored.children.push_back(Describe(*child));
    return stored;
  }

  std::string id_key;
  int leaves = 0;
};

}  // namespace

const arrow::FieldVector& ChildFields(const arrow::DataType& type) {
  return type.id() == arrow::Type::MAP ? type.field(0)->type()->fields() : type.fields();
}

StoredField DescribeFields(const arrow::Schema& schema, const std::string& id_key) {
  return Describer{.id_key = id_key}.Describe(arrow::Field("", arrow::struct_(schema.fields())));
}

void SelectAll(StoredField& field) {
  field.selected = true;
  std::ranges::for_each(field.children, SelectAll);
}

}  // namespace lakepact::datafile
