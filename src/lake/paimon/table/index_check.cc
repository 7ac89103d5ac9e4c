#include "lake/paimon/table/index_check.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "lake/paimon/buckets.h"
#include "lake/paimon/hash_file.h"
#include "lake/paimon/table/key_rows.h"
#include "support/base/parallel.h"

namespace lakepact::table {
namespace {

// With their bytes in the file's order.
using Hashes = std::vector<uint32_t>;

void SortDistinct(Hashes& hashes) {
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
}

Hashes HashStoredKeys(const paimon::DataFiles& data,
                      std::span<const paimon::ManifestEntry> bucket) {
  Hashes hashes;
  for (const paimon::ManifestEntry& entry : bucket) {
    for (const int32_t hash : HashKeysOfFile(data, entry)) {
      hashes.push_back(std::byteswap(static_cast<uint32_t>(hash)));
    }
  }
  SortDistinct(hashes);
  return hashes;
}

}  // namespace

std::vector<int32_t> HashKeysOfFile(const paimon::DataFiles& data,
                                    const paimon::ManifestEntry& file) {
  const paimon::Bucketing bucketing(data.schema());
  paimon::FileReadOptions options;
  std::vector<int> columns;
  for (const int column : bucketing.hashed_columns) {
    columns.push_back(static_cast<int>(columns.size()));
    options.fields.push_back(data.schema().fields[column]);
  }
  std::vector<int32_t> hashes;
  const auto batches = data.Open(file, options).ReadAll();
  while (const auto batch = batches->Next()) {
    hashes.append_range(HashKeys(*batch->rows, columns, options.fields));
  }
  return hashes;
}

std::string HashesOfBucket(const paimon::DataFiles& data,
                           std::span<const paimon::ManifestEntry> bucket) {
  const Hashes hashes = HashStoredKeys(data, bucket);
  return {reinterpret_cast<const char*>(hashes.data()), hashes.size() * sizeof(uint32_t)};
}

void CheckHashFile(const paimon::DataFiles& data, const paimon::IndexEntry& file,
                   std::span<const paimon::ManifestEntry> bucket) {
  const std::string bytes = paimon::ReadHashFile(data.store(), file);
  Hashes indexed(bytes.size() / sizeof(uint32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(indexed.data()));
  SortDistinct(indexed);
  if (std::ranges::includes(indexed, HashStoredKeys(data, bucket))) return;
  throw paimon::HashIndexError(codes::kCorrupt, paimon::IndexFilePath(data.store(), file),
                               "is damaged: it lacks keys that its bucket holds");
}

void CheckHashFilesWithoutChecksum(const paimon::Store& store, const paimon::TableSchema& schema,
                                   const paimon::Snapshot& base,
                                   std::span<const paimon::IndexEntry> files) {
  if (std::ranges::all_of(files, paimon::HasChecksum)) return;
  std::map<int, std::vector<paimon::ManifestEntry>> buckets;
  for (const paimon::IndexEntry& file : files) buckets.try_emplace(file.bucket);
  for (paimon::ManifestEntry& entry : store.LiveEntries(base)) {
    if (entry.partition != files.front().partition) continue;
    const int bucket = entry.bucket;
    buckets[bucket].push_back(std::move(entry));
  }
  const paimon::DataFiles data(store, schema);
  ParallelFor(files.size(), [&](size_t i) {
    if (!paimon::HasChecksum(files[i])) CheckHashFile(data, files[i], buckets.at(files[i].bucket));
  });
}

}  // namespace lakepact::table
