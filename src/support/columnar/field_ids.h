#pragma once

// The ids by which table formats know a column, kept in the metadata of an Arrow field.

#include <arrow/type_fwd.h>
#include <memory>
#include <optional>
#include <string>

namespace lakepact::columnar {

/// The id under `key` in a field's metadata.
std::optional<int> FieldId(const arrow::Field& field, const std::string& key = "PARQUET:field_id");
std::shared_ptr<arrow::Field> WithFieldId(const std::shared_ptr<arrow::Field>& field, int id);

}  // namespace lakepact::columnar
