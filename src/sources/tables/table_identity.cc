#include "sources/tables/table_identity.h"

#include <filesystem>

#include "lake/paimon/table/commit_log.h"

namespace lakepact::source {

bool IsEarlierVersion(FileSystem& fs, const TableVersion& read, const TableVersion& now) {
  std::error_code unknown;
  if (std::filesystem::equivalent(read.location, now.location, unknown)) return true;
  if (read.commit.empty() || now.commit.empty() || read.snapshot_id > now.snapshot_id) return false;
  const auto commit = table::CommitLog(paimon::Store(fs, now.location)).Find(read.snapshot_id);
  return commit && commit->identity == read.commit;
}

}  // namespace lakepact::source
