#include "lake/paimon/table/options.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "lake/paimon/features.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/table/table.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/views/iceberg/stored_options.h"
#include "support/io/credentials.h"

namespace lakepact::table {
namespace {

constexpr std::string_view kStorage = "metadata.iceberg.storage";

constexpr auto kWriteKeys =
    std::to_array<std::string_view>({"file.compression", "file.compression.zstd-level",
                                     "target-file-size", "data-file.prefix", "commit.timeout"});

struct TableOption {
  std::string_view key;
  std::string_view fallback;
};

constexpr auto kTableOptions = std::to_array<TableOption>({
    {"data-file.path-directory", ""},
    {"partition.default-name", "__DEFAULT_PARTITION__"},
    {"partition.legacy-name", "true"},
    {"metadata.stats-mode", "truncate(16)"},
    {"metadata.stats-dense-store", "true"},
    {"manifest.compression", "zstd"},
    {"manifest.target-file-size", "8 mb"},
    {"manifest.merge-min-count", "30"},
    {"dynamic-bucket.target-row-num", "2000000"},
    {"dynamic-bucket.max-buckets", "-1"},
    {"sequence.field.sort-order", "ascending"},
    {"ignore-delete", "false"},
    {"lakepact.contract", ""},
    {"lakepact.order-by", ""},
    {publish::kFreshnessKey, "commit"},
    {kStorage, "disabled"},
});

// The default of an option that lakepact acts on and that is fixed for a table; else nullopt.
std::optional<std::string_view> TableDefault(std::string_view key) {
  const auto* const known = std::ranges::find(kTableOptions, key, &TableOption::key);
  if (known != kTableOptions.end()) return known->fallback;
  if (key.starts_with(publish::kUserPrefix) || key.starts_with(publish::kOwnPrefix) ||
      lsm::IsCompactionOption(key) || paimon::IsUpkeepOption(key) ||
      (key.starts_with("fields.") && key.ends_with(".stats-mode"))) {
    return "";
  }
  return paimon::FeatureOffValue(key);
}

void WarnUnused(std::string_view key, std::string_view outcome, Diagnostics& findings) {
  io::RefuseStoreOption(key);
  findings.Add(
      {.code = codes::kUnusedOption,
       .severity = Severity::kWarning,
       .message = fmt::format("lakepact does not act on the table option {}; {}", key, outcome)});
}

}  // namespace

bool IsOwnOption(std::string_view key) {
  return std::ranges::contains(kWriteKeys, key) ||
         std::ranges::contains(kTableOptions, key, &TableOption::key) ||
         lsm::IsCompactionOption(key) || paimon::FeatureOffValue(key);
}

paimon::Options NewTableOptions(paimon::Options given, Diagnostics& findings) {
  for (const auto& [key, value] : given) {
    RefuseMisspeltOption(key);
    if (!std::ranges::contains(kWriteKeys, key) && !TableDefault(key)) {
      WarnUnused(key, "it is stored for other engines", findings);
    }
  }
  given.try_emplace("file.format", "parquet");
  given.try_emplace(std::string(kStorage), "hadoop-catalog");
  publish::ChooseManifestCodec(given);
  paimon::AddUpkeepDefaults(given);
  return given;
}

paimon::Options MergeOptions(paimon::Options stored, const paimon::Options& given,
                             Diagnostics& findings) {
  std::string conflicts;
  for (const auto& [key, value] : given) {
    RefuseMisspeltOption(key);
    const std::optional<std::string> current = paimon::FindOption(stored, key);
    const std::optional<std::string_view> fallback = TableDefault(key);
    if (current ? current == value : fallback == value) continue;
    if (std::ranges::contains(kWriteKeys, key)) {
      stored[key] = value;
    } else if (!fallback) {
      WarnUnused(key, "the existing table is left as it is", findings);
    } else {
      conflicts += fmt::format("{} {} is {}, not \"{}\"", conflicts.empty() ? "" : ";", key,
                               current ? fmt::format("\"{}\"", *current) : "unset", value);
    }
  }
  if (conflicts.empty()) return stored;
  throw Error(codes::kInvalidArgument, "the table exists with other options:" + conflicts,
              "leave these options out, or change them with: lakepact table alter");
}

}  // namespace lakepact::table
