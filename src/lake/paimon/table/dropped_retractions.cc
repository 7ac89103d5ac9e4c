#include "lake/paimon/table/dropped_retractions.h"

#include <arrow/record_batch.h>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lake/journal/run.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/lsm/file_stream.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/stored_versions.h"
#include "lake/paimon/tags.h"
#include "lake/views/retention.h"

namespace lakepact::table {
namespace {

// What other writers have committed since lakepact last saw the table.
struct ForeignCommits {
  std::optional<paimon::Snapshot> last_seen;
  // An overwrite is meant to forget what its partitions held.
  std::set<std::string> overwritten_partitions;
};

ForeignCommits FindForeignCommits(const paimon::Store& store, const paimon::TableSchema& schema,
                                  const paimon::Snapshot& latest) {
  ForeignCommits found;
  std::optional<paimon::Snapshot> snapshot = latest;
  for (; snapshot && !paimon::IsOurs(*snapshot); snapshot = store.FindSnapshot(snapshot->id - 1)) {
    if (snapshot->commit_kind != paimon::CommitKind::kOverwrite) continue;
    for (const paimon::ManifestEntry& entry : store.DeltaEntries(*snapshot)) {
      found.overwritten_partitions.insert(entry.partition);
    }
  }
  if (!snapshot) {
    // Java has expired it, but the tag of an exact view keeps the files.
    snapshot = paimon::FindTag(store, publish::kPinTag);
    if (snapshot && !paimon::IsOurs(*snapshot) && !schema.options.contains(kContractKey)) return {};
  }
  found.last_seen = std::move(snapshot);
  return found;
}

// The files that had retractions, and that other writers have compacted away.
std::vector<paimon::ManifestEntry> FindCompactedFiles(
    const paimon::Store& store, const ForeignCommits& commits,
    const std::vector<paimon::ManifestEntry>& live) {
  std::set<std::string_view> names;
  for (const paimon::ManifestEntry& entry : live) names.insert(entry.file.file_name);
  std::vector<paimon::ManifestEntry> files = store.LiveEntries(commits.last_seen.value());
  std::erase_if(files, [&](const paimon::ManifestEntry& entry) {
    return !lsm::MayHaveRetractions(entry.file) || names.contains(entry.file.file_name) ||
           commits.overwritten_partitions.contains(entry.partition);
  });
  return files;
}

// One attempt, from one snapshot. Destroying it uncommitted removes its files.
class Restoration {
 public:
  Restoration(const paimon::Store& store, const paimon::TableSchema& schema, paimon::Snapshot base)
      : binding_(Binding::Of(store, schema)),
        plan_(binding_, {}),
        data_(store, schema),
        request_{.kind = paimon::CommitKind::kCompact,
                 .base = std::move(base),
                 .isolation = paimon::Isolation::kPartitions} {}
  Restoration(const Restoration&) = delete;
  Restoration& operator=(const Restoration&) = delete;

  ~Restoration() {
    if (!keep_files_) lsm::RemoveFiles(data_, request_.added);
  }

  // The retractions keep their sequence numbers, and so their place among the changes.
  void Add(const paimon::ManifestEntry& compacted, const std::vector<paimon::ManifestEntry>& live) {
    std::vector<paimon::ManifestEntry> bucket;
    for (const paimon::ManifestEntry& entry : live) {
      if (lsm::BucketOf(entry) == lsm::BucketOf(compacted)) bucket.push_back(entry);
    }
    const auto all_columns = [this](size_t) {
      return paimon::FileReadOptions{.fields = plan_.layout.row_fields()};
    };
    const lsm::RunStream read =
        lsm::ReadChain(data_, {.files = {&compacted}, .options = all_columns});
    lsm::RunWriter writer(binding_.store, lsm::ForKeptDeletes(binding_.schema),
                          {.partition = compacted.partition,
                           .bucket = compacted.bucket,
                           .total_buckets = compacted.total_buckets,
                           .from_compaction = true});
    while (const BatchPtr rows = read()) writer.Write(Dropped(*rows, bucket));
    for (paimon::ManifestEntry& entry : writer.Finish()) {
      entry.file.creation_time = compacted.file.creation_time;
      request_.added.push_back(std::move(entry));
    }
  }

  void Commit() {
    if (request_.added.empty()) return;
    try {
      keep_files_ = paimon::Commit(binding_.store, binding_.schema, request_).has_value();
    } catch (const Error& error) {
      keep_files_ = error.code() == codes::kCommitUnknown;
      throw;
    }
  }

 private:
  // The retractions of whose keys the bucket now has no version. Java may have given a later
  // version a lower sequence number, so a retraction must not come back beside one.
  BatchPtr Dropped(const arrow::RecordBatch& rows,
                   const std::vector<paimon::ManifestEntry>& bucket) const {
    const std::span<const int8_t> kinds = KindsOf(plan_.layout, rows);
    std::vector<int32_t> picked;
    for (int32_t row = 0; row < std::ssize(kinds); ++row) {
      if (lsm::IsRetraction(kinds[row])) picked.push_back(row);
    }
    BatchPtr retractions = TakeRows(rows, picked);
    if (picked.empty()) return retractions;
    const StoredVersions stored = FindStoredVersions(plan_, bucket, *retractions, {});
    picked.clear();
    for (int32_t row = 0; row < std::ssize(stored.current); ++row) {
      if (stored.current[row] == StoredVersions::kNone) picked.push_back(row);
    }
    return TakeRows(*retractions, picked);
  }

  Binding binding_;
  KeyPlan plan_;
  paimon::DataFiles data_;
  paimon::CommitRequest request_;
  bool keep_files_ = false;
};

void RestoreIfJavaCompacted(const paimon::Store& store) {
  const std::optional<paimon::Snapshot> newest = store.LatestSnapshot();
  if (!newest || paimon::IsOurs(*newest)) return;
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema || schema->primary_keys.empty()) return;
  paimon::CheckWritable(*schema);
  paimon::RedoIfStale(*schema, [&] {
    const paimon::Snapshot base = store.LatestSnapshot().value_or(*newest);
    const ForeignCommits commits = FindForeignCommits(store, *schema, base);
    if (!commits.last_seen) return;
    const std::vector<paimon::ManifestEntry> live = store.LiveEntries(base);
    const std::vector<paimon::ManifestEntry> compacted = FindCompactedFiles(store, commits, live);
    if (compacted.empty()) return;
    Restoration restoration(store, *schema, base);
    for (const paimon::ManifestEntry& file : compacted) restoration.Add(file, live);
    restoration.Commit();
  });
}

}  // namespace

void RestoreDroppedRetractions(const paimon::Store& store) {
  try {
    RestoreIfJavaCompacted(store);
  } catch (const Error& error) {
    // Nothing can be restored then, and the command may be the one that repairs the table.
    if (error.code() != codes::kUnsupported && error.code() != codes::kCorrupt &&
        error.code() != codes::kNotFound)
      throw;
  }
}

}  // namespace lakepact::table
