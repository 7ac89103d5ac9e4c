#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/buckets.h"
#include "lake/paimon/index.h"
#include "lake/paimon/store.h"
#include "support/io/spill_file.h"

namespace lakepact::paimon {

/// The dynamic buckets of one partition: which of them holds each key's hash. It takes four bytes
/// for each hash. Not thread-safe.
class HashIndex {
 public:
  /// Reads `files`, the partition's HASH entries, as far as they are of `lane`, which new hashes
  /// then go to. Once new hashes take more than `memory_limit`, the buckets that gained some go to
  /// the local disk. Throws Error with kNotFound, kIo or kCorrupt.
  HashIndex(const Store& store, const Bucketing& bucketing, std::span<const IndexEntry> files,
            Lane lane = {}, int64_t memory_limit = std::numeric_limits<int64_t>::max());

  /// The bucket of each hash; a new one is added. Passes over the whole index, so give it many.
  std::vector<int> Assign(std::span<const int32_t> hashes);

  /// The hashes that each such pass reads.
  int64_t size() const { return size_; }

  /// As `Assign`, but gives -1 for a new hash.
  std::vector<int> Find(std::span<const int32_t> hashes) const;

  /// Calls `visit(bucket, content of its file)` for each bucket that has gained hashes.
  void ForEachChanged(const std::function<void(int, std::string_view)>& visit) const;

 private:
  class Wanted;

  struct Extent {
    int64_t offset = 0;
    size_t size = 0;
  };

  struct Bucket {
    std::vector<Extent> spilled;
    /// Those that follow the spilled ones. Big-endian, as stored.
    std::string hashes;
    bool changed = false;
  };

  void Place(Wanted& wanted) const;
  /// Calls `visit` with the bucket's hashes, piece by piece.
  void Scan(const Bucket& bucket, const std::function<void(std::string_view)>& visit) const;
  void Spill();

  std::map<int, Bucket> buckets_;
  BucketFiller filler_;
  int64_t size_ = 0;
  int64_t memory_limit_;
  /// Since the last spill.
  int64_t new_bytes_ = 0;
  std::optional<io::SpillFile> spill_;
};

}  // namespace lakepact::paimon
