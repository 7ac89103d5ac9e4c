#include "lake/paimon/table/partition_columns.h"

#include <fmt/format.h>
#include <algorithm>

#include "lake/paimon/buckets.h"
#include "lake/paimon/table/column_rules.h"
#include "lakepact/diagnostic.h"

namespace lakepact::table {

void SetPartitions(std::vector<std::string> terms, paimon::TableSchema& schema) {
  const PartitionColumns before = paimon::PartitionColumnsOf(schema);
  for (const PartitionColumn& column : before) {
    if (!column.is_derived()) continue;
    std::ranges::replace(terms, column.name, PartitionTerm{column.source, column.period}.Text());
  }
  const PartitionColumns after = PlanPartitions(terms, WithoutDerived(schema.fields, before));
  if (after == before) return;
  for (const PartitionColumn& column : before) {
    if (!column.is_derived() || std::ranges::contains(after, column)) continue;
    schema.options.erase(paimon::PeriodOption(schema, column.source, column.period));
    std::erase_if(schema.fields, [&](const DataField& field) { return field.name == column.name; });
  }
  for (const PartitionColumn& column : after) {
    if (!column.is_derived() || std::ranges::contains(before, column)) continue;
    AppendField(column.Field(), schema.fields, schema.highest_field_id);
    schema.options[paimon::PeriodOption(schema, column.source, column.period)] = column.name;
  }
  schema.partition_keys = NamesOf(after);
}

void CheckDerivedPartitions(const paimon::TableSchema& schema) {
  if (schema.primary_keys.empty()) return;
  for (const PartitionColumn& column : paimon::PartitionColumnsOf(schema)) {
    if (!column.is_derived()) continue;
    const bool is_fixed = paimon::IntOption(schema.options, "bucket", -1, -1) > 0;
    if (!is_fixed && !paimon::IgnoresDeletes(schema.options)) return;
    throw Error(codes::kInvalidArgument,
                fmt::format("{} needs a primary key that holds every partition column, and the {} "
                            "of \"{}\" cannot be in the key",
                            is_fixed ? "a fixed number of buckets" : "ignore-delete",
                            NameOf(column.period), column.source),
                "leave the option out, or partition by a date column that is in the key");
  }
}

}  // namespace lakepact::table
