#pragma once

// The files of a `RunLog`: its records and its claims.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/runs.h"

namespace lakepact::table {

inline constexpr std::string_view kRecordsFolder = "lakepact/runs";
inline constexpr std::string_view kClaimsFolder = "lakepact/claims";
/// The properties by which a snapshot names its run.
inline constexpr const char* kRunIdProperty = "lakepact.run-id";
inline constexpr const char* kFingerprintProperty = "lakepact.fingerprint";
/// The property of a rollback that names the snapshot which it restored.
inline constexpr const char* kRollbackProperty = "lakepact.rollback-to";
/// The property of a snapshot that repeats, as a JSON object, those properties of its run's record
/// which it does not have itself. It is absent if they are too long.
inline constexpr const char* kRecordedProperty = "lakepact.recorded";

/// Adds that property to `in_snapshot`, so that `table repair` can rebuild `record`.
void RepeatInSnapshot(const RunRecord& record, std::map<std::string, std::string>& in_snapshot);

/// SHA-256 in hexadecimal, which makes any text part of a file's name.
std::string NameDigest(std::string_view text);

/// The id in the record of a commit that had no run id, but has to be journalled.
inline std::string IdOfUnnamedCommit(const std::string& commit_user) {
  return "unnamed-" + commit_user;
}

std::string RecordPath(const paimon::Store& store, const std::string& run_id);

std::string SerializeRecord(const RunRecord& record);

/// Nullopt if there is no such file. Throws Error with kCorrupt if it is damaged, or kUnsupported.
std::optional<RunRecord> ReadRecord(FileSystem& fs, const std::string& path);

/// The files of the records or of the claims.
std::vector<FileInfo> ListRecordsIn(const paimon::Store& store, std::string_view folder);

enum class IfDamaged { kThrow, kSkip };

/// Reads those, and sorts them by snapshot. Their `time_ms` is that of their files.
std::vector<RunRecord> ReadRecordsIn(const paimon::Store& store, std::string_view folder,
                                     IfDamaged if_damaged);

/// The snapshots up to `last`, oldest first, that a run or a rollback made although none of
/// `records` says so. It reads only snapshots whose ids no record has.
std::vector<paimon::Snapshot> UnrecordedSnapshots(const paimon::Store& store, int64_t last,
                                                  const std::vector<RunRecord>& records);

/// Says that the record of such a snapshot is missing, and how to go on.
Error MissingRecordError(const paimon::Store& store, const paimon::Snapshot& snapshot);

}  // namespace lakepact::table
