#include "lake/paimon/lsm/compact.h"

#include <fmt/format.h>
#include <algorithm>
#include <exception>
#include <functional>
#include <set>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/features.h"
#include "lake/paimon/lsm/on_cluster.h"
#include "lake/paimon/lsm/plan.h"
#include "support/base/cluster_scope.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"

namespace lakepact::lsm {
namespace {

using paimon::ManifestEntry;

// For the writers of all rewrites that run at once.
constexpr int64_t kMemoryLimit = int64_t{256} << 20;
constexpr int kMaxConcurrentRewrites = 4;
// Beyond this, testing manifests against each bucket costs more than reading them all.
constexpr size_t kMaxSoughtBuckets = 256;
// A snapshot property.
constexpr const char* kFullMark = "lakepact.full-compaction";

// Reads no further back than `commits` commits of rows. Expired history counts as enough.
bool IsWithoutFullCompaction(const paimon::Store& store, int64_t newest, int commits) {
  for (int64_t id = newest; id > 0; --id) {
    const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(id);
    if (!snapshot) return true;
    if (snapshot->properties.contains(kFullMark)) return false;
    const bool has_rows = snapshot->commit_kind == paimon::CommitKind::kAppend ||
                          snapshot->commit_kind == paimon::CommitKind::kOverwrite;
    if (has_rows && --commits == 0) return true;
  }
  return false;
}

// One attempt, from one snapshot. Destroying it uncommitted removes its files.
class Compaction {
 public:
  // The schema is read after the snapshot, so that no file has a column which it lacks.
  Compaction(const paimon::Store& store, paimon::Snapshot base)
      : base_(std::move(base)),
        data_(store, LatestSchema(store)),
        policy_(data_.schema().options, has_key()) {}
  Compaction(const Compaction&) = delete;
  Compaction& operator=(const Compaction&) = delete;

  ~Compaction() {
    if (keep_files_) return;
    for (const auto& files : outputs_) RemoveFiles(data_, files);
  }

  static paimon::TableSchema LatestSchema(const paimon::Store& store) {
    std::optional<paimon::TableSchema> schema = store.LatestSchema();
    if (!schema) throw Error(codes::kNotFound, fmt::format("no table is at {}", store.root()));
    return std::move(*schema);
  }

  void PlanAll(bool full) {
    full_ = full;
    live_ = store().LiveEntries(base_);
    PlanLive([&](const BucketId&) { return full ? Effort::kFull : Effort::kDue; });
  }

  void PlanAfter(const paimon::Snapshot& commit) {
    if (policy_.write_only) return;
    if (has_key() && policy_.delta_commits &&
        IsWithoutFullCompaction(store(), base_.id, *policy_.delta_commits)) {
      PlanAll(/*full=*/true);
      return;
    }
    const std::set<BucketId> touched = TouchedBuckets(commit);
    if ((has_key() && policy_.optimization_interval) || touched.size() > kMaxSoughtBuckets) {
      live_ = store().LiveEntries(base_);
    } else if (!touched.empty()) {
      live_ = LiveEntriesOf(touched);
    }
    PlanLive([&](const BucketId& bucket) {
      return touched.contains(bucket) ? Effort::kDue : Effort::kInterval;
    });
  }

  CompactResult Run() {
    if (plan_.empty()) return {};
    CheckIndex();
    RunRewrites();
    const paimon::CommitRequest request = MakeRequest();
    CompactResult result = Count(request);
    try {
      result.snapshot_id = paimon::Commit(store(), data_.schema(), request).value().id;
    } catch (const Error& error) {
      keep_files_ = error.code() == codes::kCommitUnknown;
      throw;
    }
    keep_files_ = true;
    return result;
  }

 private:
  const paimon::Store& store() const { return data_.store(); }
  bool has_key() const { return !data_.schema().primary_keys.empty(); }

  void PlanLive(const std::function<Effort(const BucketId&)>& effort_for) {
    std::vector<BucketToPlan> buckets;
    for (auto& [bucket, files] : GroupByBucket(live_)) {
      buckets.push_back({std::move(files), effort_for(bucket)});
    }
    plan_ = PlanBuckets(data_, policy_, buckets);
  }

  // Those to which the commit gave a file that can make a compaction due.
  std::set<BucketId> TouchedBuckets(const paimon::Snapshot& commit) const {
    std::set<BucketId> buckets;
    for (const ManifestEntry& entry : store().DeltaEntries(commit)) {
      if (entry.kind == paimon::FileKind::kAdd &&
          (has_key() || entry.file.file_size < policy_.small_file_size)) {
        buckets.insert(BucketOf(entry));
      }
    }
    return buckets;
  }

  std::vector<ManifestEntry> LiveEntriesOf(const std::set<BucketId>& buckets) const {
    const std::vector<DataType>& types = data_.paths().partition_types();
    std::vector<PartitionPattern> partitions;
    for (const auto& [partition, bucket] : buckets) {
      const std::vector<Datum> values = paimon::DeserializeRow(partition, types);
      partitions.emplace_back(values.begin(), values.end());
    }
    return paimon::LiveEntriesIn(store(), store().ReadAllManifests(base_), partitions, types);
  }

  // Vectors can outlive the option that made them, and a rewrite would bring their rows back.
  void CheckIndex() const {
    if (std::ranges::contains(paimon::ReadIndex(store(), base_), paimon::kDeletionVectorIndex,
                              &paimon::IndexEntry::type)) {
      paimon::RefuseFeature("deletion vectors");
    }
  }

  void RunRewrites() {
    std::vector<Rewrite>& rewrites = plan_.rewrites;
    std::ranges::stable_sort(rewrites, std::greater(),
                             [](const Rewrite& rewrite) { return CountBytes(rewrite.inputs); });
    if (distributed::Cluster* const cluster = ClusterScope::cluster()) {
      outputs_ = RewriteOn(*cluster, data_, rewrites);
      return;
    }
    outputs_.resize(rewrites.size());
    const int workers = std::clamp(static_cast<int>(rewrites.size()), 1,
                                   std::min(CoreCount(), kMaxConcurrentRewrites));
    ParallelFor(
        rewrites.size(),
        [&](size_t i) { outputs_[i] = RewriteFiles(data_, rewrites[i], kMemoryLimit / workers); },
        workers);
  }

  paimon::CommitRequest MakeRequest() const {
    paimon::CommitRequest request{.kind = paimon::CommitKind::kCompact,
                                  .base = base_,
                                  .isolation = paimon::Isolation::kFiles};
    if (full_) request.properties[kFullMark] = "true";
    for (const Rewrite& rewrite : plan_.rewrites) {
      for (const ManifestEntry* input : rewrite.inputs) request.deleted.push_back(*input);
      if (DropsLateRetractions(rewrite)) request.isolation = paimon::Isolation::kPartitions;
    }
    for (const auto& files : outputs_) request.added.append_range(files);
    for (const Plan::Move& move : plan_.moves) {
      request.deleted.push_back(*move.file);
      paimon::DataFileMeta& moved = request.added.emplace_back(*move.file).file;
      moved.level = move.level;
      // The top level's times say when the bucket was last compacted fully.
      if (move.level >= policy_.top_level) moved.creation_time = NowMillis();
    }
    return request;
  }

  // Under `sequence.field`, a retraction also hides older changes that are committed after it. If
  // the compaction dropped it, such changes that arrive during the compaction would become visible.
  bool DropsLateRetractions(const Rewrite& rewrite) const {
    return rewrite.drop_retractions && data_.schema().options.contains("sequence.field") &&
           std::ranges::any_of(rewrite.inputs,
                               [](const auto* input) { return MayHaveRetractions(input->file); });
  }

  CompactResult Count(const paimon::CommitRequest& request) const {
    const int64_t moved = std::ssize(plan_.moves);
    CompactResult result{.files_removed = std::ssize(request.deleted) - moved,
                         .files_written = std::ssize(request.added) - moved,
                         .files_moved = moved};
    for (const ManifestEntry& entry : request.deleted) result.rows_dropped += entry.file.row_count;
    for (const ManifestEntry& entry : request.added) result.rows_dropped -= entry.file.row_count;
    return result;
  }

  paimon::Snapshot base_;
  paimon::DataFiles data_;
  Policy policy_;
  bool full_ = false;
  // The plan points into these.
  std::vector<ManifestEntry> live_;
  Plan plan_;
  // One for each rewrite.
  std::vector<std::vector<ManifestEntry>> outputs_;
  bool keep_files_ = false;
};

}  // namespace

CompactResult Compact(const paimon::Store& store, bool full) {
  const paimon::TableSchema schema = Compaction::LatestSchema(store);
  paimon::CheckWritable(schema);
  CompactResult result;
  paimon::RedoIfStale(schema, [&] {
    std::optional<paimon::Snapshot> base = store.LatestSnapshot();
    if (!base) return;
    Compaction compaction(store, std::move(*base));
    compaction.PlanAll(full);
    result = compaction.Run();
  });
  return result;
}

CompactResult CompactAfterCommit(const paimon::Store& store, int64_t snapshot_id,
                                 Diagnostics& findings) {
  try {
    std::optional<paimon::Snapshot> base = store.LatestSnapshot();
    const std::optional<paimon::Snapshot> commit = store.FindSnapshot(snapshot_id);
    if (!base || !commit) return {};
    Compaction compaction(store, std::move(*base));
    compaction.PlanAfter(*commit);
    return compaction.Run();
  } catch (const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (error != nullptr && error->code() == codes::kStaleCommit) return {};
    findings.Add(
        {.code = codes::kCompactionFailed,
         .severity = Severity::kWarning,
         .message = fmt::format("the rows are committed, but compacting the table failed: {}",
                                failure.what()),
         .hint = "the next commit tries again, and so does: lakepact table compact"});
    return {};
  }
}

}  // namespace lakepact::lsm
