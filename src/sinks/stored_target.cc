#include "sinks/stored_target.h"

#include <arrow/array/array_base.h>

#include "check/masking/field_notes.h"
#include "contract/storage_type.h"
#include "support/columnar/select.h"

namespace lakepact::sink {

table::PartitionColumns StoredTarget::PartitionsUnder(const table::Definition& definition) const {
  const std::optional<table::Schema>& stored = memory().table;
  return stored ? stored->partitions
                : table::PlanPartitions(definition.partition_keys, definition.fields);
}

bool VisitTextValues(const columnar::ArrayPtr& text, const StoredTarget::VisitValue& visit) {
  const columnar::ArrayPtr plain = columnar::Plain(text);
  if (plain->type_id() != arrow::Type::STRING) return true;
  const columnar::ValueBytes values(*plain);
  for (int64_t row = 0; row < plain->length(); ++row) {
    if (plain->IsValid(row) && !visit(values[row])) return false;
  }
  return true;
}

table::Definition DefinitionOf(const StoredTarget::Fields& fields) {
  table::Definition definition{.notes = pipeline::NotesOf(fields)};
  definition.fields.reserve(fields.size());
  for (const contract::Field& field : fields)
    definition.fields.push_back(contract::ToStoredField(field));
  return definition;
}

}  // namespace lakepact::sink
