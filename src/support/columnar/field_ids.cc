#include "support/columnar/field_ids.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <utility>

#include "support/base/text.h"

namespace lakepact::columnar {

std::optional<int> FieldId(const arrow::Field& field, const std::string& key) {
  const auto metadata = field.metadata();
  const int index = metadata ? metadata->FindKey(key) : -1;
  const auto id = index < 0 ? std::nullopt : ParseInt64(metadata->value(index));
  if (!id || *id < 0 || !std::in_range<int>(*id)) return std::nullopt;
  return static_cast<int>(*id);
}

std::shared_ptr<arrow::Field> WithFieldId(const std::shared_ptr<arrow::Field>& field, int id) {
  return field->WithMergedMetadata(
      arrow::key_value_metadata({"PARQUET:field_id"}, {std::to_string(id)}));
}

}  // namespace lakepact::columnar
