#include "contract/partitions.h"

#include <fmt/format.h>

namespace lakepact::contract {

void SetPartitionPeriod(const Field& field, table::Period period, const Node& at, Asset& asset,
                        Reader& reader) {
  const bool is_date = field.type.kind == TypeKind::kDate;
  if (period == table::Period::kValue || field.type.kind == TypeKind::kTimestamp ||
      (is_date && period != table::Period::kHour)) {
    asset.partition_periods[field.stored_name()] = period;
    return;
  }
  reader.Fail(at, codes::kNotApplicable,
              fmt::format("\"{}\" is not a {}, so it has no {} to partition by", field.name,
                          is_date ? "timestamp" : "date or a timestamp", table::NameOf(period)),
              is_date ? "partition by its day, month or year"
                      : "change the field's type, or partition by its value");
}

std::vector<std::string> PartitionTerms(const Asset& asset) {
  std::vector<std::string> terms;
  terms.reserve(asset.partition_by.size());
  for (const std::string& column : asset.partition_by) {
    const auto period = asset.partition_periods.find(column);
    terms.push_back(period == asset.partition_periods.end()
                        ? column
                        : table::PartitionTerm{column, period->second}.Text());
  }
  return terms;
}

}  // namespace lakepact::contract
