#include "lake/paimon/table/partition_spec.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/scalar.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "lake/paimon/paths.h"
#include "schemas/arrow/types.h"
#include "support/base/text.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::table {
namespace {

Datum ParseValue(const std::string& text, const DataField& column) {
  if (IsText(column.type)) return text;
  const auto values = columnar::Unwrap(arrow::MakeArrayFromScalar(arrow::StringScalar(text), 1));
  auto parsed = arrow::compute::Cast(*values, ToArrowType(column.type));
  if (!parsed.ok() && column.type.root == TypeRoot::kTimestampLtz) {
    // Without an offset, the time is in UTC.
    parsed = arrow::compute::Cast(*values, arrow::timestamp(arrow::TimeUnit::MICRO));
  }
  if (!parsed.ok()) {
    throw Error(codes::kInvalidArgument,
                fmt::format("\"{}\" is not a value of the partition column \"{}\", which is {}",
                            text, column.name, ToString(column.type)),
                "write dates as 2024-01-31 and timestamps as 2024-01-31T10:00:00");
  }
  return columnar::DatumAt(**parsed, 0);
}

void RefuseTimeForPeriod(const std::string& name, const PartitionColumns& columns) {
  const auto column = std::ranges::find(columns, name, &PartitionColumn::source);
  if (column == columns.end()) return;
  // By `Period`.
  constexpr std::array kExamples = {"", "2024-01-31-08", "2024-01-31", "2024-01", "2024"};
  throw Error(codes::kInvalidArgument,
              fmt::format("the table is partitioned by the {} of \"{}\", not by its value",
                          NameOf(column->period), name),
              fmt::format("name the partition as in --partition {}={}", column->name,
                          kExamples.at(std::to_underlying(column->period))));
}

}  // namespace

PartitionPattern ParsePartitionSpec(const std::map<std::string, std::string>& spec,
                                    const Schema& schema) {
  const std::vector<DataField> columns = schema.PartitionFields();
  PartitionPattern pattern(columns.size());
  for (const auto& [name, text] : spec) {
    const std::optional<size_t> index = FindField(columns, name);
    if (!index) {
      RefuseTimeForPeriod(name, schema.partitions);
      const std::vector<std::string_view> keys(schema.partition_keys.begin(),
                                               schema.partition_keys.end());
      throw Error(codes::kInvalidArgument,
                  fmt::format("the table is not partitioned by \"{}\"", name),
                  keys.empty() ? "it has no partition columns" : SuggestOneOf(name, keys));
    }
    const bool null = text == paimon::DefaultPartitionName(schema.options);
    pattern[*index] = null ? Datum() : ParseValue(text, columns[*index]);
  }
  return pattern;
}

PartitionScope::PartitionScope(const std::map<std::string, std::string>& spec, const Schema& schema)
    : spec_(spec), pattern_(ParsePartitionSpec(spec, schema)) {}

void PartitionScope::Require(std::span<const Datum> partition) const {
  if (Matches(pattern_, partition)) return;
  std::vector<std::string> parts;
  parts.reserve(spec_.size());
  for (const auto& [key, value] : spec_) parts.push_back(fmt::format("{}={}", key, value));
  throw Error(codes::kInvalidArgument,
              fmt::format("a row lies outside the partition {}", fmt::join(parts, "/")),
              "filter the input, or name no partition");
}

bool PartitionScope::Names(std::span<const Datum> partition) const {
  return !spec_.empty() && Matches(pattern_, partition);
}

std::vector<PartitionPattern> PartitionScope::Replaced(
    const std::vector<std::vector<Datum>>& written) const {
  if (!spec_.empty() || pattern_.empty()) return {pattern_};
  std::set<PartitionPattern> patterns;
  for (const std::vector<Datum>& values : written) patterns.emplace(values.begin(), values.end());
  return {patterns.begin(), patterns.end()};
}

}  // namespace lakepact::table
