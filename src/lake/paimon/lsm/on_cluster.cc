#include "lake/paimon/lsm/on_cluster.h"

#include <map>
#include <utility>

#include "lake/paimon/wired_files.h"
#include "support/tasks/ledger.h"

namespace lakepact::lsm {
namespace {

using distributed::Ledger;
using distributed::LedgerFileSystem;
using distributed::Step;
using distributed::Worker;
using paimon::ManifestEntry;
using Rewritten = std::vector<std::vector<ManifestEntry>>;

constexpr int64_t kTaskRewriteMemory = int64_t{256} << 20;

struct UpkeepOrder {
  std::string root;
  std::string schema;
  /// For finding superseded rows.
  bool only_added = false;
  /// For rewriting.
  std::string ledger;
};
LAKEPACT_WIRE(UpkeepOrder, root, schema, only_added, ledger);

// The files of whole buckets.
struct BucketsTask {
  std::vector<ManifestEntry> kept;
  std::vector<ManifestEntry> added;
};
LAKEPACT_WIRE(BucketsTask, kept, added);

struct RewriteTask {
  std::vector<ManifestEntry> inputs;
  int level = 0;
  bool drop_retractions = false;
};
LAKEPACT_WIRE(RewriteTask, inputs, level, drop_retractions);

// Gives serialized bitmaps by file name.
std::map<std::string, std::string> FindInBuckets(const Worker& worker, const UpkeepOrder& order,
                                                 const BucketsTask& task) {
  const paimon::Store store(worker.fs, order.root);
  const paimon::TableSchema schema = paimon::ParseSchema(order.schema, order.root);
  std::map<std::string, std::string> superseded;
  for (const auto& [name, rows] :
       order.only_added ? FindDeleteVectorsOf(store, schema, task.added, task.kept)
                        : FindNewDeleteVectors(store, schema, task.kept, task.added)) {
    std::string& bytes = superseded[name];
    bytes.resize(rows.getSizeInBytes());
    rows.write(bytes.data());
  }
  return superseded;
}

Rewritten RewriteInTask(const Worker& worker, const UpkeepOrder& order,
                        const std::vector<RewriteTask>& tasks) {
  LedgerFileSystem fs(worker.fs, order.root, order.ledger);
  const paimon::DataFiles data({fs, order.root}, paimon::ParseSchema(order.schema, order.root));
  Rewritten outputs;
  for (const RewriteTask& task : tasks) {
    Rewrite rewrite{.level = task.level, .drop_retractions = task.drop_retractions};
    for (const ManifestEntry& input : task.inputs) rewrite.inputs.push_back(&input);
    outputs.push_back(RewriteFiles(data, rewrite, kTaskRewriteMemory));
  }
  fs.HandOver();
  return outputs;
}

void CopyEntries(const Entries& entries, std::vector<ManifestEntry>& to) {
  for (const ManifestEntry* entry : entries) to.push_back(*entry);
}

constexpr Step<UpkeepOrder, BucketsTask, std::map<std::string, std::string>> kFindSuperseded{
    "find masks", FindInBuckets};
constexpr Step<UpkeepOrder, std::vector<RewriteTask>, Rewritten> kCompactStep{"compact",
                                                                              RewriteInTask};

}  // namespace

DeleteVectors FindSupersededOn(distributed::Cluster& cluster, const paimon::DataFiles& data,
                               std::span<const ManifestEntry> kept,
                               std::span<const ManifestEntry> added, bool only_added) {
  std::map<BucketId, Entries> kept_buckets = GroupByBucket(kept);
  std::vector<std::pair<Entries, Entries>> buckets;
  std::vector<int64_t> bytes;
  for (const auto& [bucket, files] : GroupByBucket(added)) {
    const Entries& others = buckets.emplace_back(std::move(kept_buckets[bucket]), files).first;
    bytes.push_back(CountBytes(others) + CountBytes(files));
  }
  std::vector<BucketsTask> tasks;
  for (const std::vector<size_t>& group : distributed::Pack(bytes, cluster.settings())) {
    BucketsTask& task = tasks.emplace_back();
    for (const size_t i : group) {
      CopyEntries(buckets[i].first, task.kept);
      CopyEntries(buckets[i].second, task.added);
    }
  }
  const UpkeepOrder order{.root = data.store().root(),
                          .schema = paimon::SerializeSchema(data.schema()),
                          .only_added = only_added};
  DeleteVectors superseded;
  for (const auto& found : kFindSuperseded.Run(cluster, order, tasks)) {
    for (const auto& [name, rows] : found)
      superseded[name] = roaring::Roaring64Map::readSafe(rows.data(), rows.size());
  }
  return superseded;
}

Rewritten RewriteOn(distributed::Cluster& cluster, const paimon::DataFiles& data,
                    std::span<const Rewrite> rewrites) {
  if (rewrites.empty()) return {};
  std::vector<int64_t> bytes;
  for (const Rewrite& rewrite : rewrites) bytes.push_back(CountBytes(rewrite.inputs));
  std::vector<std::vector<RewriteTask>> tasks;
  for (const std::vector<size_t>& group : distributed::Pack(bytes, cluster.settings())) {
    std::vector<RewriteTask>& task = tasks.emplace_back();
    for (const size_t i : group) {
      task.push_back(
          {.level = rewrites[i].level, .drop_retractions = rewrites[i].drop_retractions});
      CopyEntries(rewrites[i].inputs, task.back().inputs);
    }
  }
  Ledger ledger(data.store().fs(), data.store().root());
  const UpkeepOrder order{.root = data.store().root(),
                          .schema = paimon::SerializeSchema(data.schema()),
                          .ledger = ledger.id()};
  Rewritten outputs;
  std::vector<std::string> paths;
  for (const Rewritten& written : kCompactStep.Run(cluster, order, tasks))
    outputs.append_range(written);
  for (const std::vector<ManifestEntry>& files : outputs) {
    for (const ManifestEntry& file : files) paths.push_back(data.paths().FilePath(file));
  }
  ledger.Keep(std::move(paths));
  return outputs;
}

std::optional<std::string> ServeUpkeep(const Worker& worker, const distributed::Call& call) {
  return distributed::Serve(worker, call, kFindSuperseded, kCompactStep);
}

}  // namespace lakepact::lsm
