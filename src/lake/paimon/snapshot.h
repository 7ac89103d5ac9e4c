#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact::paimon {

enum class CommitKind { kAppend, kCompact, kOverwrite, kAnalyze };

/// The property of our snapshots that holds the `CommitIdentity` of the one they were built on.
inline constexpr const char* kParentProperty = "lakepact.parent";

/// The content of a `snapshot-<id>` file. Lists and manifests are bare file names.
struct Snapshot {
  int64_t id = 0;
  int64_t schema_id = 0;
  /// The files before this commit.
  std::string base_manifest_list;
  std::optional<int64_t> base_manifest_list_size;
  /// What this commit added and deleted.
  std::string delta_manifest_list;
  std::optional<int64_t> delta_manifest_list_size;
  std::optional<std::string> index_manifest;
  std::string commit_user;
  int64_t commit_identifier = 0;
  CommitKind commit_kind = CommitKind::kAppend;
  int64_t time_millis = 0;
  std::map<std::string, int64_t> log_offsets;
  std::optional<int64_t> total_record_count;
  std::optional<int64_t> delta_record_count;
  std::optional<int64_t> watermark;
  std::optional<std::string> statistics;
  std::map<std::string, std::string> properties;
  std::optional<std::string> uuid;
  std::optional<int64_t> next_row_id;
};

/// Tells apart commits that share an id, as they do after a rollback by Java: the snapshot's UUID,
/// or else `user:identifier:timeMillis`.
std::string CommitIdentity(const Snapshot& snapshot);

/// Whether lakepact made it, and not another engine.
bool IsOurs(const Snapshot& snapshot);

std::string SerializeSnapshot(const Snapshot& snapshot);

/// Throws Error with kCorrupt or kUnsupported, whose message begins with `path`.
Snapshot ParseSnapshot(std::string_view text, std::string_view path);

}  // namespace lakepact::paimon
