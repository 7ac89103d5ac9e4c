#pragma once

#include <roaring/roaring64.h>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "check/cast/typed_source.h"

namespace lakepact::rules {

/// Some rows of the whole input, which later scans can recognise.
class RowSet {
 public:
  /// Thread-safe.
  void Add(const cast::Batch& batch, const columnar::Rows& rows) {
    const std::lock_guard lock(mutex_);
    for (const int32_t row : rows) Add(batch.first_position() + row);
  }

  /// Not thread-safe. `position` counts as `Batch::first_position` does.
  void Add(int64_t position) { roaring::api::roaring64_bitmap_add(positions_.get(), position); }

  void Add(const RowSet& other) {
    roaring::api::roaring64_bitmap_or_inplace(positions_.get(), other.positions_.get());
  }
  void Clear() {
    positions_.reset(roaring::api::roaring64_bitmap_create(), roaring::api::roaring64_bitmap_free);
  }

  /// Call these only after the last `Add`.
  int64_t size() const { return roaring::api::roaring64_bitmap_get_cardinality(positions_.get()); }
  bool Contains(int64_t position) const {
    return roaring::api::roaring64_bitmap_contains(positions_.get(), position);
  }
  columnar::Rows In(const cast::Batch& batch) const {
    columnar::Rows rows;
    if (roaring::api::roaring64_bitmap_is_empty(positions_.get())) return rows;
    for (int32_t row = 0; row < batch.rows(); ++row) {
      if (Contains(batch.first_position() + row)) rows.push_back(row);
    }
    return rows;
  }

  /// These two carry the rows to another process. Not thread-safe.
  std::string Serialize() const;
  void AddSerialized(std::string_view bytes);

 private:
  std::mutex mutex_;
  std::shared_ptr<roaring::api::roaring64_bitmap_t> positions_{
      roaring::api::roaring64_bitmap_create(), roaring::api::roaring64_bitmap_free};
};

/// What the row rules make of the whole input.
struct Verdicts {
  RowSet rejected;
  /// The rows that delete their key, rejected or not.
  RowSet deletes;
};

}  // namespace lakepact::rules
