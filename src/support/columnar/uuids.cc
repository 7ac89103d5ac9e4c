#include "support/columnar/uuids.h"

#include <arrow/array/array_base.h>
#include <arrow/extension/uuid.h>
#include <arrow/util/key_value_metadata.h>
#include <algorithm>

#include "support/columnar/leaves.h"

namespace lakepact::columnar {
namespace {

constexpr std::string_view kExtensionName = "arrow.uuid";

}  // namespace

bool IsUuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == kExtensionName;
}

std::vector<bool> UuidLeaves(const arrow::Field& field) {
  if (field.type()->num_fields() == 0) {
    return {field.HasMetadata() &&
            field.metadata()->Get("ARROW:extension:name").ValueOr("") == kExtensionName};
  }
  std::vector<bool> leaves;
  for (const auto& child : field.type()->fields()) leaves.append_range(UuidLeaves(*child));
  return leaves;
}

ArrayPtr MarkUuids(const ArrayPtr& array, const std::vector<bool>& leaves) {
  if (!std::ranges::contains(leaves, true)) return array;
  size_t next = 0;
  return MapLeaves(array, [&](const ArrayPtr& leaf) {
    const bool marks =
        leaves.at(next++) && arrow::extension::UuidType::IsSupportedStorageType(leaf->type());
    return marks ? arrow::ExtensionType::WrapArray(arrow::extension::uuid(), leaf) : leaf;
  });
}

}  // namespace lakepact::columnar
