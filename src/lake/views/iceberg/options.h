#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "schemas/paimon/options.h"

namespace lakepact::publish {

/// The catalog service that a view is registered in.
struct CatalogOptions {
  /// `hive-catalog`, `glue-catalog` or `rest-catalog`.
  std::string storage;
  /// The entry's name. Empty where it is the table's own.
  std::string database;
  std::string table;
  int64_t timeout_ms = 0;
  /// Every `metadata.iceberg.*` option.
  paimon::Options all;
};

/// What a table's options say about its Iceberg view.
struct ViewOptions {
  /// The options are stored as `lakepact.iceberg.*`, so Java's publisher is off. The view then
  /// hides superseded rows and numbers its own versions.
  bool exact = false;
  int format_version = 2;
  bool in_table_folder = false;
  std::string compression;
  bool legacy_names = false;

  int min_files_to_merge = 0;
  int max_small_files = 0;
  int64_t manifest_target_size = 0;

  bool delete_old_versions = true;
  int previous_versions = 0;
  /// The time that a running reader is given. An earlier version stays for that long after it was
  /// replaced, up to `recent_versions` of them, and so does a delete file.
  int64_t grace_ms = 0;
  int recent_versions = 0;

  int min_snapshots = 0;
  int max_snapshots = 0;
  int64_t snapshot_age_ms = 0;

  std::optional<CatalogOptions> catalog;
};

/// Takes options in their stored form. Nullopt if the table has no view. Throws Error with
/// kInvalidArgument or kUnsupported.
std::optional<ViewOptions> ParseViewOptions(const paimon::Options& stored);

/// Also refuses credentials and misspelt keys. Takes options of either form.
void ValidateViewOptions(const paimon::Options& options);

/// The Avro codec that options in their stored form ask for. Throws Error with kInvalidArgument.
std::string ManifestCodec(const paimon::Options& stored);

/// The `metadata` folder for the table at the absolute path `table_path`.
std::string ViewDirectory(std::string_view table_path, const ViewOptions& options);

}  // namespace lakepact::publish
