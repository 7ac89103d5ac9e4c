#include "lake/paimon/upkeep/hash_repair.h"

#include <functional>
#include <map>
#include <utility>

#include "lake/paimon/buckets.h"
#include "lake/paimon/hash_file.h"
#include "lake/paimon/lsm/bucket.h"
#include "lake/paimon/table/index_check.h"
#include "lake/paimon/upkeep/new_files.h"

namespace lakepact::upkeep {
namespace {

struct Bucket {
  std::vector<paimon::ManifestEntry> files;
  std::optional<paimon::IndexEntry> index;
};

// `hashes` is what the bucket's index file should hold.
using FaultVisitor =
    std::function<void(const lsm::BucketId&, const Diagnostic& fault, std::string_view hashes)>;

bool IsDamage(const Error& error) {
  return error.code() == codes::kCorrupt || error.code() == codes::kNotFound;
}

std::map<lsm::BucketId, Bucket> BucketsAt(const paimon::Store& store,
                                          const paimon::Snapshot& snapshot) {
  std::map<lsm::BucketId, Bucket> buckets;
  for (const paimon::ManifestEntry& entry : store.LiveEntries(snapshot)) {
    buckets[lsm::BucketOf(entry)].files.push_back(entry);
  }
  for (const paimon::IndexEntry& entry : paimon::ReadIndex(store, snapshot)) {
    if (entry.type == paimon::kHashIndex) buckets[{entry.partition, entry.bucket}].index = entry;
  }
  return buckets;
}

std::optional<Diagnostic> FaultOf(const paimon::DataFiles& data, const Bucket& bucket) {
  if (!bucket.index) {
    const std::string of = "of " + data.paths().FilePath(bucket.files.front());
    return paimon::HashIndexError(codes::kNotFound, of, "is missing").diagnostic();
  }
  try {
    table::CheckHashFile(data, *bucket.index, bucket.files);
    return std::nullopt;
  } catch (const Error& error) {
    if (!IsDamage(error)) throw;
    return error.diagnostic();
  }
}

std::optional<std::string> HashesIfReadable(const paimon::DataFiles& data, const Bucket& bucket) {
  try {
    return table::HashesOfBucket(data, bucket.files);
  } catch (const Error& error) {
    if (!IsDamage(error)) throw;
    return std::nullopt;
  }
}

void ForEachFault(const paimon::Store& store, const paimon::TableSchema& schema,
                  const std::optional<paimon::Snapshot>& snapshot, const FaultVisitor& visit) {
  if (!snapshot || schema.primary_keys.empty() ||
      paimon::Bucketing(schema).mode != paimon::BucketMode::kDynamic) {
    return;
  }
  const paimon::DataFiles data(store, schema);
  for (const auto& [id, bucket] : BucketsAt(store, *snapshot)) {
    const std::optional<Diagnostic> fault = FaultOf(data, bucket);
    if (!fault) continue;
    if (const auto hashes = HashesIfReadable(data, bucket)) visit(id, *fault, *hashes);
  }
}

RebuiltIndex Rebuild(const paimon::Store& store, const paimon::TableSchema& schema) {
  paimon::CommitRequest request{.kind = paimon::CommitKind::kCompact,
                                .base = store.LatestSnapshot(),
                                .isolation = paimon::Isolation::kTable};
  NewFiles files(store);
  RebuiltIndex result;
  ForEachFault(store, schema, request.base,
               [&](const lsm::BucketId& bucket, const Diagnostic& fault, std::string_view hashes) {
                 paimon::CheckWritable(schema);
                 request.index_added.push_back(
                     paimon::NewHashIndexEntry(bucket.first, bucket.second, hashes));
                 const std::string path = paimon::IndexFilePath(store, request.index_added.back());
                 files.Add(path);
                 store.fs().WriteNew(path, hashes);
                 result.faults.push_back(fault);
               });
  if (!result.faults.empty()) result.snapshot_id = files.Commit(schema, request);
  return result;
}

}  // namespace

std::vector<Diagnostic> FindHashIndexFaults(const paimon::Store& store) {
  std::vector<Diagnostic> faults;
  ForEachFault(store, store.LatestSchema().value(), store.LatestSnapshot(),
               [&](const lsm::BucketId& /*bucket*/, const Diagnostic& fault,
                   std::string_view /*hashes*/) { faults.push_back(fault); });
  return faults;
}

RebuiltIndex RebuildHashIndex(const paimon::Store& store) {
  const paimon::TableSchema schema = store.LatestSchema().value();
  RebuiltIndex result;
  paimon::RedoIfStale(schema, [&] { result = Rebuild(store, schema); });
  return result;
}

}  // namespace lakepact::upkeep
