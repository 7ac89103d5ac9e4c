#pragma once

// Iceberg's fields and files in the terms of the data file reader.

#include <arrow/type_fwd.h>
#include <map>
#include <memory>
#include <vector>

#include "formats/datafile/reader.h"
#include "lakepact/iceberg/name_mapping.h"
#include "lakepact/iceberg/task_reader.h"

namespace lakepact::iceberg {

/// With a field id at every depth. A uuid is 16 bytes marked `arrow.uuid`, a geometry or geography
/// is its WKB, and a variant is a struct of `metadata` and `value`.
std::shared_ptr<arrow::Field> ToArrowField(const Field& field);
std::shared_ptr<arrow::Field> ToArrowField(MetadataColumn column);

std::vector<datafile::FieldName> ToFieldNames(const std::vector<MappedField>& mapping);

/// Adds the initial defaults of `field` and of the fields in it.
void AddDefaults(const Field& field, std::map<int, Datum>& defaults);

/// Throws Error with kUnsupported if `file` is encrypted, or kCorrupt if its format holds no rows.
formats::Format RowFormat(const DataFile& file);

/// One field, to be read apart from any projection.
class LoneField {
 public:
  /// Throws Error with kInvalidArgument unless `schema` has the field outside lists and maps.
  LoneField(const Schema& schema, int id);

  const Field& field() const { return path_.front(); }

  /// The top-level column, with only this field in it.
  std::shared_ptr<arrow::Field> Column(bool required) const;
  /// The field's values in such a column; null where a struct above it is.
  columnar::ArrayPtr Values(columnar::ArrayPtr column) const;

 private:
  /// The field, then each struct above it.
  std::vector<Field> path_;
};

}  // namespace lakepact::iceberg
