#include "run/cluster/driver_file_system.h"

#include <utility>
#include "run/cluster/ledger.h"

namespace lakepact::distributed {
namespace {

using paimon::ManifestEntry;
using Outputs = std::vector<std::vector<ManifestEntry>>;

constexpr int64_t kRewriteMemory = int64_t{256} << 20;

std::map<std::string, std::string> FindOwnMasks(const Executor& executor, const UpkeepOrder& order,
                                                const MaskTask& task) {
  const paimon::Store store(executor.fs, order.root);
  const paimon::TableSchema schema = paimon::ParseSchema(order.schema, order.root);
  std::map<std::string, std::string> masks;
  for (const auto& [name, mask] : order.only_added
                                      ? lsm::FindMasksOf(store, schema, task.added, task.kept)
                                      : lsm::FindNewMasks(store, schema, task.kept, task.added)) {
    std::string& bytes = masks[name];
    bytes.resize(mask.getSizeInBytes());
    mask.write(bytes.data());
  }
  return masks;
}

Outputs Compact(const Executor& executor, const UpkeepOrder& order,
                const std::vector<RewriteTask>& tasks) {
  LedgerFileSystem fs(executor.fs, order.root, order.ledger);
  const paimon::DataFiles data({fs, order.root}, paimon::ParseSchema(order.schema, order.root));
  Outputs outputs;
  for (const RewriteTask& task : tasks) {
    lsm::Rewrite rewrite{.level = task.level, .drop_retractions = task.drop_retractions};
    for (const ManifestEntry& input : task.inputs) rewrite.inputs.push_back(&input);
    outputs.push_back(lsm::RewriteFiles(data, rewrite, kRewriteMemory));
  }
  fs.HandOver();
  return outputs;
}

void Copy(const lsm::Entries& entries, std::vector<ManifestEntry>& to) {
  for (const ManifestEntry* entry : entries) to.push_back(*entry);
}

}  // namespace

constexpr Step<UpkeepOrder, MaskTask, std::map<std::string, std::string>> kFindMasks{"find masks",
                                                                                     FindOwnMasks};
constexpr Step<UpkeepOrder, std::vector<RewriteTask>, Outputs> kCompact{"compact", Compact};

lsm::Masks DriverFileSystem::FindMasks(const paimon::Store& store,
                                       const paimon::TableSchema& schema,
                                       std::span<const ManifestEntry> kept,
                                       std::span<const ManifestEntry> added, bool only_added) {
  std::map<lsm::BucketId, lsm::Entries> kept_buckets = lsm::GroupByBucket(kept);
  std::vector<std::pair<lsm::Entries, lsm::Entries>> buckets;
  std::vector<int64_t> bytes;
  for (const auto& [bucket, files] : lsm::GroupByBucket(added)) {
    const lsm::Entries& others = buckets.emplace_back(std::move(kept_buckets[bucket]), files).first;
    bytes.push_back(lsm::CountBytes(others) + lsm::CountBytes(files));
  }
  std::vector<MaskTask> tasks;
  for (const std::vector<size_t>& group : Pack(bytes, cluster_.settings())) {
    MaskTask& task = tasks.emplace_back();
    for (const size_t i : group) {
      Copy(buckets[i].first, task.kept);
      Copy(buckets[i].second, task.added);
    }
  }
  const UpkeepOrder order{
      .root = store.root(), .schema = paimon::SerializeSchema(schema), .only_added = only_added};
  const std::scoped_lock lock(mutex_);
  lsm::Masks masks;
  for (const auto& found : kFindMasks.Run(cluster_, order, tasks)) {
    for (const auto& [name, mask] : found)
      masks[name] = roaring::Roaring64Map::readSafe(mask.data(), mask.size());
  }
  return masks;
}

Outputs DriverFileSystem::RewriteAll(const paimon::DataFiles& data,
                                     std::span<const lsm::Rewrite> rewrites) {
  if (rewrites.empty()) return {};
  std::vector<int64_t> bytes;
  for (const lsm::Rewrite& rewrite : rewrites) bytes.push_back(lsm::CountBytes(rewrite.inputs));
  std::vector<std::vector<RewriteTask>> tasks;
  for (const std::vector<size_t>& group : Pack(bytes, cluster_.settings())) {
    std::vector<RewriteTask>& task = tasks.emplace_back();
    for (const size_t i : group) {
      task.push_back(
          {.level = rewrites[i].level, .drop_retractions = rewrites[i].drop_retractions});
      Copy(rewrites[i].inputs, task.back().inputs);
    }
  }
  Ledger ledger(data.store().fs(), data.store().root());
  const UpkeepOrder order{.root = data.store().root(),
                          .schema = paimon::SerializeSchema(data.schema()),
                          .ledger = ledger.id()};
  const std::scoped_lock lock(mutex_);
  Outputs outputs;
  std::vector<std::string> paths;
  for (const Outputs& written : kCompact.Run(cluster_, order, tasks)) outputs.append_range(written);
  for (const std::vector<ManifestEntry>& files : outputs) {
    for (const ManifestEntry& file : files) paths.push_back(data.paths().FilePath(file));
  }
  ledger.Keep(std::move(paths));
  return outputs;
}

}  // namespace lakepact::distributed
