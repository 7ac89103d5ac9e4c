#include "lake/views/iceberg/options.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <limits>

#include "formats/avro/codec.h"
#include "lake/paimon/features.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/views/iceberg/registration.h"
#include "lake/views/iceberg/stored_options.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

using paimon::Options;

constexpr auto kKeys = std::to_array<std::string_view>(
    {"storage", "storage-location", "format-version", "compaction.min.file-num",
     "compaction.max.file-num", "delete-after-commit.enabled", "previous-versions-max",
     "manifest-compression", "manifest-legacy-version", "uri", "hive-conf-dir", "hadoop-conf-dir",
     "hive-client-class", "database", "table", "glue.skip-archive", "hive-skip-update-stats",
     "timeout", "snapshots-max"});

constexpr int kNoSnapshotLimit = std::numeric_limits<int>::max();

std::string Key(std::string_view name) { return fmt::format("{}{}", kUserPrefix, name); }

[[noreturn]] void RefuseOption(const Options& options, const std::string& key, std::string hint) {
  throw Error(codes::kUnsupported,
              fmt::format("an Iceberg view with {}={} is not supported", key, options.at(key)),
              std::move(hint));
}

/// Other unknown keys pass, since a newer Java Paimon may have stored them.
void RejectMisspelledKeys(const Options& options) {
  for (const auto& [key, value] : options) {
    if (!key.starts_with(kUserPrefix)) continue;
    const std::string_view name = std::string_view(key).substr(kUserPrefix.size());
    if (std::ranges::find(kKeys, name) != kKeys.end() || name.starts_with("rest.") ||
        name.starts_with("glue."))
      continue;
    if (std::string hint = SuggestClosest(name, kKeys); !hint.empty()) {
      throw Error(codes::kInvalidArgument, fmt::format("{:?} is not an option", key), hint);
    }
  }
}

void RefuseMissingFeatures(const Options& options, bool exact) {
  constexpr const char* kOtherRows =
      "Iceberg readers would not see the rows that Paimon readers do";
  for (const char* key : {"deletion-vectors.merge-on-read", "data-evolution.enabled",
                          "postpone.merge-on-read", "chain-table.enabled"}) {
    if (paimon::BoolOption(options, key, false)) RefuseOption(options, key, kOtherRows);
  }
  for (const char* key : {"scan.fallback-branch", "scan.primary-branch"}) {
    if (!paimon::FindOption(options, key).value_or("").empty())
      RefuseOption(options, key, kOtherRows);
  }
  if (const std::optional<std::string> key = paimon::FindShredding(options)) {
    RefuseOption(options, *key,
                 "the files hold that map in a form that Iceberg readers cannot read");
  }
  if (!exact && paimon::BoolOption(options, "deletion-vectors.enabled", false)) {
    RefuseOption(
        options, "deletion-vectors.enabled",
        "Java Paimon's publisher would show deleted rows; take the view over with: lakepact "
        "table publish TABLE --option lakepact.iceberg.freshness=commit");
  }
}

/// Every commit reads and writes the whole list of snapshots, so a table that expires its own
/// history keeps that list short, and few versions of it.
void ParseViewHistory(const Options& options, ViewOptions& view) {
  const bool is_bounded = paimon::ExpiresItself(options);
  view.min_snapshots = paimon::IntOption(options, "snapshot.num-retained.min", 10, 1);
  const int listed =
      paimon::IntOption(options, Key("snapshots-max"), is_bounded ? 64 : kNoSnapshotLimit, 1);
  view.max_snapshots = std::min(
      listed, paimon::IntOption(options, "snapshot.num-retained.max", kNoSnapshotLimit, 1));
  view.snapshot_age_ms = paimon::DurationOption(options, "snapshot.time-retained", 3'600'000);

  const std::string versions_key = Key("previous-versions-max");
  view.delete_old_versions = paimon::BoolOption(options, Key("delete-after-commit.enabled"), true);
  view.previous_versions = paimon::IntOption(options, versions_key, is_bounded ? 10 : 100);
  view.recent_versions = view.previous_versions;
  if (is_bounded && !options.contains(versions_key)) {
    view.recent_versions = std::max(view.recent_versions, listed);
  }
  // Whoever keeps no earlier version has no readers of one to wait for.
  if (is_bounded && view.previous_versions > 0) {
    view.grace_ms = paimon::UpkeepSettings(options).grace_millis;
  }
}

}  // namespace

std::string ManifestCodec(const Options& stored) {
  const Options options = ToUserOptions(stored, /*has_primary_key=*/false);
  const auto codec =
      avro::FindCodec(paimon::FindOption(options, kManifestCodecKey).value_or("snappy"));
  if (!codec) {
    paimon::RejectOption(options, kManifestCodecKey, "an Avro codec",
                         "use deflate, snappy, zstd or null");
  }
  return std::string(avro::CodecName(*codec));
}

std::optional<ViewOptions> ParseViewOptions(const Options& stored) {
  const bool exact = !stored.contains(Key("storage"));
  const Options options = ToUserOptions(stored, /*has_primary_key=*/false);
  const std::string storage =
      paimon::ChoiceOption(options, Key("storage"),
                           {"disabled", "table-location", "hadoop-catalog", "hive-catalog",
                            "glue-catalog", "rest-catalog"});
  if (storage == "disabled") return std::nullopt;
  RefuseMissingFeatures(options, exact);
  const std::string location = options.contains(Key("storage-location"))
                                   ? paimon::ChoiceOption(options, Key("storage-location"),
                                                          {"table-location", "catalog-location"})
                                   : storage;
  ViewOptions view{
      .exact = exact,
      .format_version = paimon::IntOption(options, Key("format-version"), 2, 2, 3),
      .in_table_folder = location == "table-location",
      .compression = ManifestCodec(stored),
      .legacy_names = paimon::BoolOption(options, Key("manifest-legacy-version"), false),
      .min_files_to_merge = paimon::IntOption(options, Key("compaction.min.file-num"), 10, 1),
      .max_small_files = paimon::IntOption(options, Key("compaction.max.file-num"), 50, 1),
      .manifest_target_size = paimon::SizeOption(options, "manifest.target-file-size", 8 << 20),
      .catalog = ParseCatalogOptions(options, storage)};
  ParseViewHistory(options, view);
  return view;
}

void ValidateViewOptions(const Options& options) {
  const Options given = ToUserOptions(options, /*has_primary_key=*/false);
  RejectCredentials(given);
  RejectMisspelledKeys(given);
  paimon::ChoiceOption(options, kFreshnessKey, {"commit", "compaction"});
  ParseViewOptions(options);
}

std::string ViewDirectory(std::string_view table_path, const ViewOptions& options) {
  if (options.in_table_folder) return io::Join(table_path, "metadata");
  constexpr std::string_view kSuffix = ".db";
  const std::string_view database_path = io::Parent(table_path);
  std::string_view database = io::BaseName(database_path);
  if (!database.ends_with(kSuffix)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{} is not in a <database>.db folder, so it has no Iceberg catalog",
                            table_path),
                "set metadata.iceberg.storage-location=table-location");
  }
  database.remove_suffix(kSuffix.size());
  return io::Join(io::Parent(database_path),
                  fmt::format("iceberg/{}/{}/metadata", database, io::BaseName(table_path)));
}

}  // namespace lakepact::publish
