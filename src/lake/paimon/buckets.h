#pragma once

// How a key table spreads the rows of a partition over buckets.

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "schemas/paimon/schema.h"

namespace lakepact::paimon {

enum class BucketMode {
  /// By the hash of the bucket key.
  kFixed,
  /// By an index that remembers the bucket of each key's hash.
  kDynamic,
  /// The key lacks a partition column, so only the rows themselves tell where a key is.
  kCrossPartition,
};

struct Bucketing {
  /// Throws Error with kInvalidArgument for a key, or options, that Java would refuse.
  explicit Bucketing(const TableSchema& schema);

  BucketMode mode = BucketMode::kDynamic;
  /// -1 unless the buckets are fixed.
  int count;
  /// Indexes into the schema's fields.
  std::vector<int> hashed_columns;
  int64_t target_rows;
  int max_buckets;
};

/// Whether a row can move to another partition and keep its key.
bool IsCrossPartition(const std::vector<std::string>& primary_keys,
                      const std::vector<std::string>& partition_keys);

/// The option `ignore-delete`, or one of its older names, is on.
bool IgnoresDeletes(const Options& options);

/// Java's hash of a `RowWriter`'s row.
int32_t HashRow(std::string_view row);

constexpr int FixedBucket(int32_t hash, int count) {
  return hash < 0 ? -(hash % count) : hash % count;
}

/// Every `step`th bucket of a partition, from `first`. Writers that work at once have one each.
struct Lane {
  int first = 0;
  int step = 1;

  bool contains(int bucket) const { return bucket % step == first; }
};

/// Gives the new keys of one partition their dynamic buckets.
class BucketFiller {
 public:
  /// It gives only buckets of `lane`, whose first must be below `max_buckets`.
  explicit BucketFiller(const Bucketing& bucketing, Lane lane = {})
      : target_(bucketing.target_rows),
        limit_(bucketing.max_buckets),
        lane_(lane),
        bucket_(lane.first - lane.step) {}

  /// Notes keys that a bucket holds already. Call it before `Next`.
  void Count(int bucket, int64_t keys) { sizes_[bucket] += keys; }

  /// The lowest bucket with room, used or not. Once all are full, they take turns.
  int Next();

 private:
  int64_t target_;
  int limit_;
  Lane lane_;
  std::map<int, int64_t> sizes_;
  int bucket_;
  int64_t room_ = 0;
  int64_t overflow_ = 0;
};

}  // namespace lakepact::paimon
