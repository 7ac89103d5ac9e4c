#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/paimon/options.h"
#include "schemas/paimon/types.h"
#include "schemas/table/schema.h"
#include "support/base/json.h"

namespace lakepact::paimon {

/// The content of a `schema-<id>` file.
struct TableSchema {
  int64_t id = 0;
  std::vector<DataField> fields;
  int highest_field_id = 0;
  std::vector<std::string> partition_keys;
  std::vector<std::string> primary_keys;
  Options options;
  std::string comment;
  std::optional<int64_t> time_millis;
};

table::Schema NeutralSchema(const TableSchema& schema);

/// The partition columns, in the order of `partition_keys`.
std::vector<DataField> PartitionFields(const TableSchema& schema);

/// What decides the values of each partition column.
table::PartitionColumns PartitionColumnsOf(const TableSchema& schema);

/// The option that names the column which holds this period of the column `source`. It goes by the
/// field's id, so it still holds if another engine renames that column.
std::string PeriodOption(const TableSchema& schema, std::string_view source, table::Period period);

/// Numbers the fields depth first from `first_id`, a row's before its children, as Java does.
/// Returns the highest id given.
int AssignFieldIds(std::vector<DataField>& fields, int first_id);

/// Schema format 3. Equal schemas give equal bytes.
Json ToJson(const TableSchema& schema);
std::string SerializeSchema(const TableSchema& schema);

/// Reads formats 1 to 3, and adds to the options the defaults that the older formats imply.
/// Throws Error with kCorrupt or kUnsupported, whose message begins with `path`.
TableSchema ParseSchema(std::string_view text, std::string_view path);

}  // namespace lakepact::paimon
