#include "lake/paimon/hash_index.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <cstring>

#include "lake/paimon/hash_file.h"
#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"

namespace lakepact::paimon {
namespace {

// A hash with its bytes in the file's order, so that the stored ones need no conversion.
using Stored = uint32_t;

Stored ToStored(int32_t hash) { return std::byteswap(static_cast<uint32_t>(hash)); }

// Small enough to share the cache with the filter below.
constexpr size_t kPieceBytes = 128 << 10;
constexpr size_t kPrefetchHashes = 16;

}  // namespace

// The buckets of a few hashes, among which many others are looked up.
class HashIndex::Wanted {
 public:
  static constexpr int kUnplaced = -1;

  explicit Wanted(std::span<const int32_t> hashes)
      : slots_(std::bit_ceil(2 * hashes.size() + 1)), filter_(slots_.size() / 8 + 1) {
    filter_.resize(std::bit_floor(filter_.size()));
    for (size_t i = 0; i < hashes.size(); ++i) {
      PrefetchAhead(hashes, i);
      const Stored stored = ToStored(hashes[i]);
      filter_[(stored >> 6) & (filter_.size() - 1)] |= Bits(stored);
      Find(stored) = {.hash = stored, .bucket = kUnplaced};
    }
  }

  // Places those of its hashes that `file` holds.
  void Learn(std::string_view file, int bucket) {
    const uint64_t* const filter = filter_.data();
    const size_t mask = filter_.size() - 1;
    for (size_t at = 0; at < file.size(); at += sizeof(Stored)) {
      Stored stored = 0;
      std::memcpy(&stored, file.data() + at, sizeof stored);
      if ((Bits(stored) & ~filter[(stored >> 6) & mask]) != 0) continue;
      if (Slot& slot = Find(stored); slot.bucket == kUnplaced) slot.bucket = bucket;
    }
  }

  int& BucketOf(Stored hash) { return Find(hash).bucket; }

  // For a loop that is at `hashes[i]`. The slots outgrow the cache.
  void PrefetchAhead(std::span<const int32_t> hashes, size_t i) const {
    if (i + kPrefetchHashes >= hashes.size()) return;
    __builtin_prefetch(&slots_[ToStored(hashes[i + kPrefetchHashes]) & (slots_.size() - 1)]);
  }

 private:
  static constexpr int kEmpty = -2;
  struct Slot {
    Stored hash = 0;
    int bucket = kEmpty;
  };

  static uint64_t Bits(Stored hash) {
    return uint64_t{1} << (hash & 63) | uint64_t{1} << (hash >> 26);
  }

  Slot& Find(Stored hash) {
    for (size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.bucket == kEmpty || slot.hash == hash) return slot;
    }
  }

  std::vector<Slot> slots_;
  // A Bloom filter, which stays in the cache where the slots would not.
  std::vector<uint64_t> filter_;
};

HashIndex::HashIndex(const Store& store, const Bucketing& bucketing,
                     std::span<const IndexEntry> files, Lane lane, int64_t memory_limit)
    : filler_(bucketing, lane), memory_limit_(memory_limit) {
  for (const IndexEntry& file : files) {
    if (file.bucket < 0 || !buckets_.try_emplace(file.bucket).second) {
      throw Error(codes::kCorrupt, fmt::format("{} is not the one hash index of a bucket",
                                               IndexFilePath(store, file)));
    }
    filler_.Count(file.bucket, file.row_count);
    if (lane.contains(file.bucket)) size_ += file.row_count;
  }
  ParallelFor(files.size(), [&](size_t i) {
    if (!lane.contains(files[i].bucket)) return;
    Bucket& bucket = buckets_.at(files[i].bucket);
    bucket.hashes = ReadHashFile(store, files[i]);
    // An index file without a checksum is written again with one. After that, writers need not
    // compare it with the bucket's keys.
    bucket.changed = !HasChecksum(files[i]);
  });
}

std::vector<int> HashIndex::Assign(std::span<const int32_t> hashes) {
  Wanted wanted(hashes);
  Place(wanted);
  std::vector<int> result(hashes.size());
  for (size_t i = 0; i < hashes.size(); ++i) {
    wanted.PrefetchAhead(hashes, i);
    const Stored stored = ToStored(hashes[i]);
    int& number = wanted.BucketOf(stored);
    if (number == Wanted::kUnplaced) {
      number = filler_.Next();
      Bucket& bucket = buckets_[number];
      bucket.hashes.append(reinterpret_cast<const char*>(&stored), sizeof stored);
      bucket.changed = true;
      ++size_;
      new_bytes_ += sizeof stored;
    }
    result[i] = number;
  }
  if (new_bytes_ > memory_limit_) Spill();
  return result;
}

std::vector<int> HashIndex::Find(std::span<const int32_t> hashes) const {
  Wanted wanted(hashes);
  Place(wanted);
  std::vector<int> result;
  result.reserve(hashes.size());
  for (const int32_t hash : hashes) result.push_back(wanted.BucketOf(ToStored(hash)));
  return result;
}

void HashIndex::ForEachChanged(const std::function<void(int, std::string_view)>& visit) const {
  for (const auto& [number, bucket] : buckets_) {
    if (!bucket.changed) continue;
    std::string joined;
    if (!bucket.spilled.empty()) Scan(bucket, [&](std::string_view piece) { joined += piece; });
    visit(number, bucket.spilled.empty() ? bucket.hashes : joined);
  }
}

void HashIndex::Place(Wanted& wanted) const {
  for (const auto& [number, bucket] : buckets_) {
    Scan(bucket, [&](std::string_view piece) { wanted.Learn(piece, number); });
  }
}

void HashIndex::Scan(const Bucket& bucket,
                     const std::function<void(std::string_view)>& visit) const {
  std::string piece;
  for (const Extent& extent : bucket.spilled) {
    for (size_t at = 0; at < extent.size; at += piece.size()) {
      piece.resize(std::min(extent.size - at, kPieceBytes));
      spill_->Read(extent.offset + static_cast<int64_t>(at),
                   std::as_writable_bytes(std::span(piece)));
      visit(piece);
    }
  }
  visit(bucket.hashes);
}

void HashIndex::Spill() {
  if (!spill_) spill_.emplace();
  for (auto& [number, bucket] : buckets_) {
    if (!bucket.changed || bucket.hashes.empty()) continue;
    bucket.spilled.push_back({.offset = spill_->Append(std::as_bytes(std::span(bucket.hashes))),
                              .size = bucket.hashes.size()});
    std::string().swap(bucket.hashes);
  }
  new_bytes_ = 0;
}

}  // namespace lakepact::paimon
