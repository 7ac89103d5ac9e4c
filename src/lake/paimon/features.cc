#include <fmt/format.h>
#include <array>

#include "lake/paimon/features.h"
#include "lake/paimon/hold.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

struct Feature {
  std::string_view name;
  std::string_view key;
  // The only value that leaves the feature off.
  std::string_view off;
  bool works_with_key = false;
};

constexpr auto kMissingFeatures = std::to_array<Feature>({
    {"a special table type", "type", "table"},
    {"a primary key given as an option", "primary-key", ""},
    {"null in its primary key", "primary-key.nullable", "false"},
    {"fixed or postponed buckets but no primary key", "bucket", "-1", true},
    {"fixed buckets but no primary key", "bucket-key", "", true},
    {"another bucket function", "bucket-function.type", "default"},
    {"index files beside the data", "index-file-in-data-file-dir", "false"},
    {"files that are not sorted by key", "pk-clustering-override", "false"},
    {"rows ordered by snapshot", "sequence.snapshot-ordering", "false"},
    {"deletion vectors", "deletion-vectors.enabled", "false"},
    {"row tracking", "row-tracking.enabled", "false"},
    {"data evolution", "data-evolution.enabled", "false"},
    {"a file format other than Parquet", "file.format", "parquet"},
    {"a file format for each level", "file.format.per.level", ""},
    {"a manifest format other than Avro", "manifest.format", "avro"},
    {"branches", "branch", "main"},
    {"chain tables", "chain-table.enabled", "false"},
    {"external data paths", "data-file.external-paths", ""},
    {"a changelog producer", "changelog-producer", "none"},
    {"a merge engine other than deduplicate", "merge-engine", "deduplicate"},
    {"a sequence field but no primary key", "sequence.field", "", true},
    {"a row kind field", "rowkind.field", ""},
    {"blob columns", "blob-field", ""},
    {"blob columns", "blob-descriptor-field", ""},
    {"blob columns", "blob.stored-descriptor-fields", ""},
    {"blob columns", "blob-view-field", ""},
    {"vector columns", "vector-field", ""},
    {"commit callbacks", "commit.callbacks", ""},
    {"partitions kept in a metastore", "metastore.partitioned-table", "false"},
    {"a catalog's access control", "query-auth.enabled", "false"},
});

constexpr std::string_view kFieldPrefix = "fields.";
constexpr std::string_view kLayoutSuffix = ".map.storage-layout";
constexpr std::string_view kPlainLayout = "default";

bool IsLayoutKey(std::string_view key) {
  return key.starts_with(kFieldPrefix) && key.ends_with(kLayoutSuffix);
}

}  // namespace

std::optional<std::string> FindShredding(const Options& options, std::string_view column) {
  for (auto option = options.lower_bound(std::string(kFieldPrefix));
       option != options.end() && option->first.starts_with(kFieldPrefix); ++option) {
    const auto& [key, value] = *option;
    if (!IsLayoutKey(key) || EqualsIgnoreAsciiCase(value, kPlainLayout)) continue;
    if (column.empty() || key == fmt::format("{}{}{}", kFieldPrefix, column, kLayoutSuffix)) {
      return key;
    }
  }
  return std::nullopt;
}

void RefuseFeature(std::string_view feature) {
  throw Error(codes::kUnsupported, fmt::format("cannot write to a table with {}", feature),
              "write to a table without it, or write with Java Paimon");
}

void CheckFeatures(const TableSchema& schema) {
  RefuseIfHeld(schema);
  const bool has_key = !schema.primary_keys.empty();
  if (has_key && FindOption(schema.options, "bucket") == "-2") {
    RefuseFeature("postponed buckets (bucket=-2)");
  }
  if (const std::optional<std::string> key = FindShredding(schema.options)) {
    RefuseFeature(fmt::format("a shredded map ({}={})", *key, schema.options.at(*key)));
  }
  for (const Feature& feature : kMissingFeatures) {
    if (has_key && feature.works_with_key) continue;
    const std::optional<std::string> value = FindOption(schema.options, feature.key);
    if (value && !EqualsIgnoreAsciiCase(*value, feature.off)) {
      RefuseFeature(fmt::format("{} ({}={})", feature.name, feature.key, *value));
    }
  }
}

std::optional<std::string_view> FeatureOffValue(std::string_view key) {
  if (IsLayoutKey(key)) return kPlainLayout;
  for (const Feature& feature : kMissingFeatures) {
    if (feature.key == key) return feature.off;
  }
  return std::nullopt;
}

}  // namespace lakepact::paimon
