#include "lake/rows/merge.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "lake/rows/gather.h"
#include "lake/rows/keys.h"

namespace lakepact::lsm {
namespace {

constexpr int64_t kBatchRows = 64 << 10;

struct Cursor {
  RunStream next;
  std::shared_ptr<arrow::RecordBatch> batch;
  Keys keys;
  Versions versions;
  // Set if retractions are dropped and the batch has some.
  const int8_t* kinds = nullptr;
  int64_t row = 0;
  // The batch's number in the gatherer.
  int source = 0;
};

std::strong_ordering CompareCursors(const Cursor& a, const Cursor& b) {
  return a.keys.Compare(a.row, b.keys, b.row);
}

class Merger {
 public:
  Merger(std::vector<RunStream> runs, MergeOptions options) : options_(std::move(options)) {
    for (RunStream& run : runs) cursors_.push_back({.next = std::move(run)});
    for (Cursor& cursor : cursors_) drained_.push_back(&cursor);
  }

  std::shared_ptr<arrow::RecordBatch> Next() {
    while (true) {
      Refill();
      if (heap_.empty()) return nullptr;
      for (Cursor* cursor : heap_) cursor->source = gatherer_.Add(cursor->batch);
      // The output ends where an input batch does. That bounds the memory, and rows that come from
      // only one batch need no copy.
      while (drained_.empty() && gatherer_.rows() < kBatchRows) Step();
      if (auto batch = gatherer_.Finish()) return batch;
    }
  }

 private:
  void Refill() {
    for (Cursor* cursor : std::exchange(drained_, {})) {
      do {
        cursor->batch = cursor->next();
      } while (cursor->batch && cursor->batch->num_rows() == 0);
      if (!cursor->batch) {
        *cursor = {};
        continue;
      }
      cursor->keys = Keys(*cursor->batch, options_.order.key_columns);
      cursor->versions = Versions(*cursor->batch, options_.order);
      cursor->kinds = KindsToDrop(*cursor->batch);
      cursor->row = 0;
      Push(*cursor);
    }
  }

  const int8_t* KindsToDrop(const arrow::RecordBatch& batch) const {
    if (!options_.drop_retractions) return nullptr;
    const auto* kinds = batch.column_data(*options_.drop_retractions)->GetValues<int8_t>(1);
    return std::any_of(kinds, kinds + batch.num_rows(), IsRetraction) ? kinds : nullptr;
  }

  // Emits the rows of the lowest run whose keys lie below those of all other runs. If there are
  // none, it picks the newest version of the one key that the runs share.
  void Step() {
    Cursor& lowest = Pop();
    const int64_t end = heap_.empty() ? lowest.keys.size()
                                      : lowest.keys.Seek(lowest.row, heap_[0]->keys, heap_[0]->row);
    if (end > lowest.row) {
      Emit(lowest, end);
      return;
    }
    Cursor* winner = &lowest;
    while (!heap_.empty() && std::is_eq(CompareCursors(*heap_[0], *winner))) {
      Cursor* loser = &Pop();
      const auto order = loser->versions.Compare(loser->row, winner->versions, winner->row);
      if (std::is_gt(order) || (std::is_eq(order) && loser > winner)) std::swap(loser, winner);
      if (options_.on_superseded) options_.on_superseded(*loser->batch, loser->row);
      MoveTo(*loser, loser->row + 1);
    }
    Emit(*winner, winner->row + 1);
  }

  void Emit(Cursor& cursor, int64_t end) {
    int64_t begin = cursor.row;
    for (int64_t row = begin; cursor.kinds != nullptr && row < end; ++row) {
      if (!IsRetraction(cursor.kinds[row])) continue;
      if (begin < row) gatherer_.Pick(cursor.source, begin, row);
      begin = row + 1;
    }
    if (begin < end) gatherer_.Pick(cursor.source, begin, end);
    MoveTo(cursor, end);
  }

  void MoveTo(Cursor& cursor, int64_t row) {
    cursor.row = row;
    if (row < cursor.keys.size()) {
      Push(cursor);
    } else {
      drained_.push_back(&cursor);
    }
  }

  static constexpr auto kIsAbove = [](const Cursor* a, const Cursor* b) {
    return std::is_gt(CompareCursors(*a, *b));
  };

  void Push(Cursor& cursor) {
    heap_.push_back(&cursor);
    std::ranges::push_heap(heap_, kIsAbove);
  }

  Cursor& Pop() {
    std::ranges::pop_heap(heap_, kIsAbove);
    Cursor& lowest = *heap_.back();
    heap_.pop_back();
    return lowest;
  }

  MergeOptions options_;
  std::vector<Cursor> cursors_;
  // The cursors that are on a row, lowest key first.
  std::vector<Cursor*> heap_;
  // Those that need another batch.
  std::vector<Cursor*> drained_;
  Gatherer gatherer_;
};

}  // namespace

RunStream Merge(std::vector<RunStream> runs, MergeOptions options) {
  return [merger = std::make_shared<Merger>(std::move(runs), std::move(options))] {
    return merger->Next();
  };
}

}  // namespace lakepact::lsm
