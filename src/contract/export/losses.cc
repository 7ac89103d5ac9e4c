#include "contract/export/losses.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>

#include "contract/export/facets.h"
#include "contract/export/options.h"
#include "contract/partitions.h"

namespace lakepact::schema_export {
namespace {

// For facets that share a code.
std::string Predicate(std::span<const Facet> facets, const Column& column) {
  const Facet& first = facets.front();
  if (first.code == codes::kSchemaRequired) {
    return fmt::format(
        "{}, but the schema cannot tell an absent value from null",
        column.nullable ? "must be present and may be null" : "may be absent but not null");
  }
  if (first.code == codes::kSchemaWidened) {
    return fmt::format("has the {} {}, but the exported type takes more values", first.key,
                       std::get<std::string>(first.value));
  }
  if (first.code == codes::kSchemaTimezone) return "keeps neither its offsets nor a zone's name";
  if (first.code == codes::kSchemaDefault) return "has a default, which the schema does not apply";
  if (first.code == codes::kSchemaDescription) {
    return "has a description, but only named fields take one";
  }
  return fmt::format("has {}, which the schema does not enforce",
                     fmt::join(facets | std::views::transform(&Facet::key), ", "));
}

void ReportColumn(const Column& column, Reporter& reporter) {
  const std::vector<Facet> facets = FacetsOf(column, reporter.format().abilities);
  const auto same_code = [](const Facet& a, const Facet& b) { return a.code == b.code; };
  for (const auto group : facets | std::views::chunk_by(same_code)) {
    reporter.Lose(About(column), group.front().code, Predicate(group, column));
  }
}

// Says how to opt in, if the format has the option and the asset does not use it.
std::string OptInHint(const Table& table, const Format& format, std::string_view option) {
  if (!std::ranges::contains(format.asset_options, option) ||
      FindOption(table.asset->custom_properties, format, option) != nullptr) {
    return "";
  }
  return fmt::format("the custom property lakepact.{}.{} exports them", format.scope, option);
}

// A schema can only name columns, so it cannot partition by a period of one.
bool PartitionsByPeriod(const contract::Asset& asset) {
  return std::ranges::any_of(asset.partition_periods,
                             [](const auto& each) { return each.second != table::Period::kValue; });
}

bool ExportsPartitions(const Table& table, Reporter& reporter) {
  const auto columns = ReadColumnList(table, "partition-keys", reporter);
  return std::ranges::equal(columns, table.asset->partition_by, {}, &Column::name) &&
         !PartitionsByPeriod(*table.asset);
}

}  // namespace

void ReportLosses(const Table& table, Reporter& reporter) {
  const contract::Asset& asset = *table.asset;
  const Format& format = reporter.format();
  const Subject subject = About(table);
  if (!asset.description.empty() && !format.abilities.table_description) {
    reporter.Lose(subject, codes::kSchemaDescription,
                  "has a description, but only fields take one");
  }
  if (!asset.primary_key.empty() && !format.abilities.primary_keys) {
    reporter.Lose(subject, codes::kSchemaKey,
                  fmt::format("has the key fields {}, which the schema does not keep unique",
                              fmt::join(asset.primary_key, ", ")),
                  OptInHint(table, format, "identifier-fields"));
  }
  if (!asset.partition_by.empty() && !ExportsPartitions(table, reporter)) {
    reporter.Lose(subject, codes::kSchemaPartition,
                  fmt::format("has the partition fields {}, which the schema does not apply",
                              fmt::join(contract::PartitionTerms(asset), ", ")),
                  PartitionsByPeriod(asset) ? "" : OptInHint(table, format, "partition-keys"));
  }
  if (!RuleNames(asset.rules).empty()) {
    reporter.Lose(subject, codes::kSchemaQuality, "has quality, which the schema does not enforce");
  }
  if (!asset.relationships.empty()) {
    reporter.Lose(subject, codes::kSchemaRelationship,
                  "has relationships, which the schema does not enforce");
  }
  ForEachColumn(table.columns, [&](const Column& column) { ReportColumn(column, reporter); });
}

}  // namespace lakepact::schema_export
