#include "lake/paimon/buckets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "lakepact/diagnostic.h"
#include "schemas/paimon/list_option.h"
#include "support/base/murmur3.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

// Java keeps a dynamic bucket's number in a short.
constexpr int kMostBuckets = 32767;

std::vector<std::string> HashedNames(const TableSchema& schema, bool fixed) {
  std::vector<std::string> trimmed = schema.primary_keys;
  std::erase_if(trimmed, [&](const std::string& key) {
    return std::ranges::contains(schema.partition_keys, key);
  });
  if (trimmed.empty()) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the primary key ({}) has only partition columns",
                            fmt::join(schema.primary_keys, ", ")),
                "add a column to the key, or do not partition by it");
  }
  std::vector<std::string> named = ListOption(schema.options, "bucket-key");
  if (named.empty()) return trimmed;
  if (!fixed) {
    throw Error(codes::kInvalidArgument, "the table option bucket-key needs fixed buckets",
                "also give their number, as in bucket=4");
  }
  for (const std::string& name : named) {
    if (std::ranges::contains(trimmed, name) && std::ranges::count(named, name) == 1) continue;
    RejectOption(schema.options, "bucket-key",
                 fmt::format("a choice of the key columns {}", fmt::join(trimmed, ", ")));
  }
  return named;
}

void CheckCrossPartition(const TableSchema& schema, bool fixed) {
  const auto refuse = [&](std::string_view option) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{} needs a primary key that holds every partition column ({})", option,
                            fmt::join(schema.partition_keys, ", ")),
                "leave the option out, or add those columns to the key");
  };
  if (fixed) refuse("a fixed number of buckets");
  if (!ListOption(schema.options, "sequence.field").empty()) refuse("sequence.field");
  // Java's readers would ignore the tombstone that a moved row leaves behind.
  if (IgnoresDeletes(schema.options)) refuse("ignore-delete");
}

}  // namespace

Bucketing::Bucketing(const TableSchema& schema)
    : count(IntOption(schema.options, "bucket", -1, -1)),
      target_rows(IntOption(schema.options, "dynamic-bucket.target-row-num", 2'000'000, 1)),
      max_buckets(IntOption(schema.options, "dynamic-bucket.max-buckets", -1, -1, 32768)) {
  if (count == 0) RejectOption(schema.options, "bucket", "a positive number, or -1 for dynamic");
  if (max_buckets == 0) {
    RejectOption(schema.options, "dynamic-bucket.max-buckets", "a positive number, or -1");
  }
  if (max_buckets < 0 || max_buckets > kMostBuckets) max_buckets = kMostBuckets;
  if (count > 0) mode = BucketMode::kFixed;
  for (const std::string& name : HashedNames(schema, count > 0)) {
    const std::optional<size_t> column = FindField(schema.fields, name);
    if (!column) throw Error(codes::kCorrupt, fmt::format("the key \"{}\" is not a column", name));
    hashed_columns.push_back(static_cast<int>(*column));
  }
  if (IsCrossPartition(schema.primary_keys, schema.partition_keys)) {
    CheckCrossPartition(schema, count > 0);
    mode = BucketMode::kCrossPartition;
  }
}

bool IsCrossPartition(const std::vector<std::string>& primary_keys,
                      const std::vector<std::string>& partition_keys) {
  return !std::ranges::all_of(partition_keys, [&](const std::string& key) {
    return std::ranges::contains(primary_keys, key);
  });
}

bool IgnoresDeletes(const Options& options) {
  for (const char* key : {"ignore-delete", "first-row.ignore-delete", "deduplicate.ignore-delete",
                          "partial-update.ignore-delete"}) {
    if (options.contains(key)) return BoolOption(options, key, false);
  }
  return false;
}

int32_t HashRow(std::string_view row) { return static_cast<int32_t>(Murmur3(row, 42)); }

int BucketFiller::Next() {
  while (room_ <= 0) {
    if (bucket_ + lane_.step >= limit_) {
      const int count = std::max(bucket_, 0) / lane_.step + 1;
      return lane_.first + static_cast<int>(overflow_++ % count) * lane_.step;
    }
    bucket_ += lane_.step;
    room_ = target_ - sizes_[bucket_];
  }
  --room_;
  return bucket_;
}

}  // namespace lakepact::paimon
