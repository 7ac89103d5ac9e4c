#include "lake/paimon/table/key_plan.h"

#include <algorithm>

#include "lake/paimon/table/columns.h"

namespace lakepact::table {

// Each partition gives its first bucket to a different writer. Otherwise the first writer would get
// all the small partitions.
paimon::Lane WriterShare::LaneIn(std::string_view partition) const {
  const auto shift = static_cast<int>(static_cast<uint32_t>(paimon::HashRow(partition)) % writers);
  return {.first = (index + shift) % writers, .step = writers};
}

KeyPlan::KeyPlan(const Binding& binding, const WriteOptions& options)
    : binding(binding),
      layout(binding.schema),
      bucketing(binding.schema),
      changes(NeutralSchema(binding.schema), options.order_by),
      whole_key(ColumnIndexes(binding.schema.fields, binding.schema.primary_keys)),
      scope(options.partition, NeutralSchema(binding.schema)),
      memory_limit(options.memory_limit),
      arrivals(options.arrivals),
      replays(options.replays && !arrivals.empty()),
      marks_absent(options.may_lack_columns && !options.overwrite) {
  std::ranges::sort(arrivals, {}, &Arrival::rank);
  const std::vector<DataField>& fields = binding.schema.fields;
  const PartitionColumns partitions = paimon::PartitionColumnsOf(binding.schema);
  for (int i = 0; i < std::ssize(fields) && !options.overwrite; ++i) {
    if (IsDerived(partitions, fields[i].name)) continue;
    if (!FindField(binding.conformer.given(), fields[i].name)) never_given.push_back(i);
  }
}

bool KeyPlan::NeedsEveryRow() const {
  if (replays || marks_absent || !never_given.empty() || changes.has_text()) return true;
  // The sorter orders all columns in one direction, so it cannot settle a descending order that is
  // not Paimon's own.
  if (!changes.columns().empty()) return changes.is_descending() && !changes.is_native();
  int64_t latest_ms = 0;
  return std::ranges::any_of(arrivals, [&](const Arrival& arrival) {
    latest_ms = std::max(latest_ms, arrival.modified_ms);
    return !arrival.overtakers.empty() || TimesContradict(latest_ms, arrival.modified_ms);
  });
}

bool KeyPlan::NeedsStoredRows() const {
  return moves_keys() || !changes.is_native() || NeedsEveryRow();
}

const Arrival* KeyPlan::ArrivalOf(int64_t position) const {
  return arrivals.empty() ? nullptr : &arrivals.at(position >> kRowBits);
}

int64_t KeyPlan::NumberOf(int64_t position) const {
  const Arrival& arrival = arrivals[position >> kRowBits];
  const int64_t row = position & ((int64_t{1} << kRowBits) - 1);
  const auto part = arrival.earlier_parts.lower_bound(row);
  return (part == arrival.earlier_parts.end() ? arrival.first : part->second) +
         std::min(row, arrival.span - 1);
}

}  // namespace lakepact::table
