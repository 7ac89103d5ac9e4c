#include "lake/paimon/upkeep/stale_hashes.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <ranges>
#include <roaring/roaring64map.hh>

#include "lake/paimon/buckets.h"
#include "lake/paimon/hash_file.h"
#include "lake/paimon/lsm/bucket.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/table/index_check.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/upkeep/traces.h"
#include "support/base/parallel.h"

namespace lakepact::upkeep {
namespace {

// Marks the commit that cleans the index, so that a repeated purge looks at the snapshot before it.
constexpr const char* kCleansIndex = "lakepact.purge-index";

std::vector<int32_t> Decode(std::string_view bytes) {
  std::vector<int32_t> hashes(bytes.size() / sizeof(int32_t));
  for (size_t i = 0; i < hashes.size(); ++i) {
    std::memcpy(&hashes[i], bytes.data() + i * sizeof(int32_t), sizeof(int32_t));
    hashes[i] = std::byteswap(hashes[i]);
  }
  return hashes;
}

std::vector<paimon::IndexEntry> HashFiles(const paimon::Store& store,
                                          const paimon::Snapshot& snapshot) {
  std::vector<paimon::IndexEntry> files = paimon::ReadIndex(store, snapshot);
  std::erase_if(files, [](const auto& file) { return file.type != paimon::kHashIndex; });
  return files;
}

// Any other commit hands all the hashes of its parent on.
bool MayDropHashes(const paimon::Snapshot& snapshot) {
  return snapshot.commit_kind == paimon::CommitKind::kOverwrite ||
         snapshot.properties.contains(kCleansIndex);
}

}  // namespace

std::optional<paimon::IndexEntry> WithoutHashes(const paimon::Store& store,
                                                const paimon::IndexEntry& index,
                                                const std::function<bool(int32_t)>& is_gone,
                                                NewFiles& files) {
  std::vector<int32_t> hashes = Decode(paimon::ReadHashFile(store, index));
  std::erase_if(hashes, is_gone);
  if (hashes.empty()) return std::nullopt;
  for (int32_t& hash : hashes) hash = std::byteswap(hash);
  const std::string_view bytes(reinterpret_cast<const char*>(hashes.data()),
                               hashes.size() * sizeof(int32_t));
  paimon::IndexEntry entry = paimon::NewHashIndexEntry(index.partition, index.bucket, bytes);
  const std::string path = paimon::IndexFilePath(store, entry);
  files.Add(path);
  store.fs().WriteNew(path, bytes);
  return entry;
}

void StaleHashes::Search(const std::vector<table::RowsInFile>& selected,
                         std::span<const int> tested, std::span<const Root> snapshots,
                         std::span<const Root> tags) {
  if (data_.schema().primary_keys.empty()) return;
  const paimon::Bucketing bucketing(data_.schema());
  if (bucketing.mode != paimon::BucketMode::kDynamic) return;
  WatchKeysOf(selected);
  if (std::ranges::find_first_of(tested, bucketing.hashed_columns) == tested.end()) return;
  for (size_t i = 0; i < snapshots.size(); ++i) {
    if (i + 1 == snapshots.size() || MayDropHashes(snapshots[i + 1].snapshot)) {
      WatchKeysWithoutRows(snapshots[i].snapshot);
    }
  }
  for (const Root& tag : tags) {
    if (tag.snapshot.id < snapshots.front().snapshot.id) WatchKeysWithoutRows(tag.snapshot);
  }
}

void StaleHashes::WatchKeysOf(const std::vector<table::RowsInFile>& selected) {
  const std::vector<DataField> key = lsm::Layout(data_.schema()).key_fields();
  const std::vector<int> columns(std::from_range,
                                 std::views::iota(0, static_cast<int>(key.size())));
  std::mutex mutex;
  ParallelFor(selected.size(), [&](size_t i) {
    for (const auto& rows : ReadSelected(data_, selected[i], key)) {
      const std::vector<int32_t> hashes = table::HashKeys(*rows, columns, key);
      const std::scoped_lock lock(mutex);
      watched_.insert_range(hashes);
    }
  });
}

void StaleHashes::WatchKeysWithoutRows(const paimon::Snapshot& snapshot) {
  const std::vector<paimon::IndexEntry> index = HashFiles(data_.store(), snapshot);
  const std::vector<paimon::ManifestEntry> live = data_.store().LiveEntries(snapshot);
  std::vector<roaring::Roaring> left(index.size());
  ParallelFor(index.size(), [&](size_t i) {
    const auto as_set = [](const std::vector<int32_t>& hashes) {
      return roaring::Roaring(hashes.size(), reinterpret_cast<const uint32_t*>(hashes.data()));
    };
    left[i] = as_set(Decode(paimon::ReadHashFile(data_.store(), index[i])));
    for (const paimon::ManifestEntry& file : live) {
      if (lsm::BucketOf(file) != lsm::BucketId(index[i].partition, index[i].bucket)) continue;
      left[i] -= as_set(table::HashKeysOfFile(data_, file));
    }
  });
  for (const roaring::Roaring& hashes : left) {
    for (const uint32_t hash : hashes) watched_.insert(static_cast<int32_t>(hash));
  }
}

StaleHashes::Hashes StaleHashes::WatchedAmong(std::span<const int32_t> hashes) const {
  const auto is_watched = [&](int32_t hash) { return watched_.contains(hash); };
  return {std::from_range, std::views::filter(hashes, is_watched)};
}

const StaleHashes::Hashes& StaleHashes::WatchedIn(const paimon::IndexEntry& file) {
  const auto [place, is_new] = in_files_.try_emplace(file.file_name);
  if (is_new) place->second = WatchedAmong(Decode(paimon::ReadHashFile(data_.store(), file)));
  return place->second;
}

const StaleHashes::Hashes& StaleHashes::WatchedIn(const paimon::ManifestEntry& file) {
  const auto [place, is_new] = in_files_.try_emplace(file.file.file_name);
  if (is_new) place->second = WatchedAmong(table::HashKeysOfFile(data_, file));
  return place->second;
}

std::map<std::string, StaleHashes::Hashes> StaleHashes::Find(const paimon::Snapshot& snapshot) {
  std::map<std::string, Hashes> found;
  if (watched_.empty()) return found;
  const std::vector<paimon::ManifestEntry> live = data_.store().LiveEntries(snapshot);
  for (const paimon::IndexEntry& index : HashFiles(data_.store(), snapshot)) {
    Hashes stale = WatchedIn(index);
    for (const paimon::ManifestEntry& file : live) {
      if (stale.empty()) break;
      if (lsm::BucketOf(file) != lsm::BucketId(index.partition, index.bucket)) continue;
      for (const int32_t hash : WatchedIn(file)) stale.erase(hash);
    }
    if (!stale.empty()) found[index.file_name] = std::move(stale);
  }
  return found;
}

bool StaleHashes::In(const paimon::Snapshot& snapshot) { return !Find(snapshot).empty(); }

bool StaleHashes::InStrayFile(const std::string& path) const {
  if (watched_.empty()) return false;
  return !WatchedAmong(Decode(data_.store().fs().ReadIfExists(path).value_or(""))).empty();
}

std::vector<paimon::IndexEntry> StaleHashes::CleanIndex(const paimon::Snapshot& snapshot,
                                                        NewFiles& files) {
  const std::map<std::string, Hashes> stale = Find(snapshot);
  std::vector<paimon::IndexEntry> index;
  for (paimon::IndexEntry& entry : paimon::ReadIndex(data_.store(), snapshot)) {
    const auto gone = stale.find(entry.file_name);
    if (gone == stale.end()) {
      index.push_back(std::move(entry));
      continue;
    }
    const auto is_gone = [&](int32_t hash) { return gone->second.contains(hash); };
    if (auto copy = WithoutHashes(data_.store(), entry, is_gone, files)) {
      index.push_back(*std::move(copy));
    }
  }
  return index;
}

bool StaleHashes::CleanNewest() {
  bool committed = false;
  paimon::RedoIfStale(data_.schema(), [&] {
    const paimon::Snapshot base = data_.store().LatestSnapshot().value();
    if (!In(base)) return;
    NewFiles files(data_.store());
    files.Commit(data_.schema(), {.kind = paimon::CommitKind::kCompact,
                                  .index_added = CleanIndex(base, files),
                                  .replaces_index = true,
                                  .base = base,
                                  .isolation = paimon::Isolation::kTable,
                                  .properties = {{kCleansIndex, "true"}}});
    committed = true;
  });
  return committed;
}

}  // namespace lakepact::upkeep
