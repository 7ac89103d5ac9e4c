#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/binary_row.h"

namespace lakepact::paimon {

/// Bounds as serialized rows, in which null means unknown. `ReadValueStats` decodes a file's.
struct SimpleStats {
  std::string min_values = EmptyRow();
  std::string max_values = EmptyRow();
  std::optional<std::vector<std::optional<int64_t>>> null_counts{std::in_place};
  friend bool operator==(const SimpleStats&, const SimpleStats&) = default;
};

struct DataFileMeta {
  std::string file_name;
  int64_t file_size = 0;
  int64_t row_count = 0;
  std::string min_key = EmptyRow();
  std::string max_key = EmptyRow();
  SimpleStats key_stats;
  SimpleStats value_stats;
  int64_t min_sequence_number = 0;
  int64_t max_sequence_number = 0;
  int64_t schema_id = 0;
  int level = 0;
  std::vector<std::string> extra_files;
  std::optional<int64_t> creation_time;
  std::optional<int64_t> delete_row_count;
  std::optional<std::string> embedded_index;
  /// 0 for a written file, 1 for a compacted one.
  std::optional<int> file_source;
  /// The columns that `value_stats` covers; nullopt for all those of `schema_id`.
  std::optional<std::vector<std::string>> value_stats_cols;
  std::optional<std::string> external_path;
  std::optional<int64_t> first_row_id;
  std::optional<std::vector<std::string>> write_cols;
  friend bool operator==(const DataFileMeta&, const DataFileMeta&) = default;
};

enum class FileKind { kAdd, kDelete };

struct ManifestEntry {
  FileKind kind = FileKind::kAdd;
  /// A serialized row of the partition columns.
  std::string partition = EmptyRow();
  int bucket = 0;
  int total_buckets = -1;
  DataFileMeta file;
  /// The stored entry has a value in a field that lakepact does not know, which writing this
  /// entry would lose.
  bool has_unknown_fields = false;
  friend bool operator==(const ManifestEntry&, const ManifestEntry&) = default;
};

/// One line of a manifest list.
struct ManifestFileMeta {
  std::string file_name;
  int64_t file_size = 0;
  int64_t num_added_files = 0;
  int64_t num_deleted_files = 0;
  SimpleStats partition_stats;
  int64_t schema_id = 0;
  std::optional<int> min_bucket;
  std::optional<int> max_bucket;
  std::optional<int> min_level;
  std::optional<int> max_level;
  std::optional<int64_t> min_row_id;
  std::optional<int64_t> max_row_id;
  friend bool operator==(const ManifestFileMeta&, const ManifestFileMeta&) = default;
};

/// Equal for an addition and the deletion that cancels it, and for no other pair.
std::string FileIdentity(const ManifestEntry& entry);

/// Drops each addition together with its deletion, and keeps the order of the rest. Deletions of
/// files that were added elsewhere stay.
std::vector<ManifestEntry> CancelPairs(std::vector<ManifestEntry> entries);

}  // namespace lakepact::paimon
