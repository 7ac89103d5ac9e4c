#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lake/paimon/manifest.h"

namespace lakepact::lsm {

/// A serialized partition and a bucket's number in it.
using BucketId = std::pair<std::string, int>;
using Entries = std::vector<const paimon::ManifestEntry*>;

inline BucketId BucketOf(const paimon::ManifestEntry& entry) {
  return {entry.partition, entry.bucket};
}

/// False only if the manifest says that the file has none.
inline bool MayHaveRetractions(const paimon::DataFileMeta& file) {
  return file.delete_row_count != 0;
}

inline int64_t CountBytes(const Entries& files) {
  int64_t bytes = 0;
  for (const paimon::ManifestEntry* entry : files) bytes += entry->file.file_size;
  return bytes;
}

/// Keeps the order of each bucket's files.
inline std::map<BucketId, Entries> GroupByBucket(std::span<const paimon::ManifestEntry> entries) {
  std::map<BucketId, Entries> buckets;
  for (const paimon::ManifestEntry& entry : entries) buckets[BucketOf(entry)].push_back(&entry);
  return buckets;
}

}  // namespace lakepact::lsm
