#include "lake/rows/sorter.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "formats/datafile/dictionary.h"
#include "lake/rows/key_order.h"
#include "support/columnar/ipc.h"
#include "support/columnar/reorder.h"
#include "support/columnar/status.h"

namespace lakepact::table {
namespace {

using columnar::Unwrap;

// A merge holds a block of each of its runs.
constexpr size_t kMostRunsInMerge = 64;
constexpr int64_t kBlocksInMemory = 512;
// What an array costs apart from its values, which matters when buckets get few rows.
constexpr int64_t kArrayOverheadBytes = 512;

int64_t BytesOf(const arrow::RecordBatch& batch) {
  return Unwrap(arrow::util::ReferencedBufferSize(batch)) +
         batch.num_columns() * kArrayOverheadBytes;
}

}  // namespace

BatchPtr TakeRows(const arrow::RecordBatch& batch, std::span<const int32_t> indexes) {
  arrow::ArrayVector columns;
  for (const auto& column : batch.columns()) columns.push_back(columnar::Reorder(*column, indexes));
  return arrow::RecordBatch::Make(batch.schema(), std::ssize(indexes), std::move(columns));
}

// Each thread may be at work on a chunk, of which it then holds three copies.
Chunker::Chunker(int64_t memory_limit, std::function<void(arrow::RecordBatchVector)> consume,
                 int threads)
    : chunk_bytes_(std::clamp<int64_t>(memory_limit / (int64_t{8} * threads),
                                       std::min<int64_t>(memory_limit / 16, 4 << 20), 256 << 20)),
      consume_(std::move(consume)) {}

void Chunker::Add(const BatchPtr& batch) {
  if (batch->num_rows() == 0) return;
  BatchPtr rows = datafile::DecodePoorDictionaries(batch);
  const int64_t bytes = BytesOf(*rows);
  std::unique_lock lock(mutex_);
  batches_.push_back(std::move(rows));
  bytes_ += bytes;
  if (bytes_ < chunk_bytes_) return;
  bytes_ = 0;
  arrow::RecordBatchVector chunk = std::exchange(batches_, {});
  lock.unlock();
  consume_(std::move(chunk));
}

void Chunker::Drain(const lsm::RunStream& run) {
  while (const BatchPtr batch = run()) Add(batch);
}

void Chunker::Flush() {
  bytes_ = 0;
  if (!batches_.empty()) consume_(std::exchange(batches_, {}));
}

void Sorter::Add(const std::string& partition, const BatchPtr& rows, std::span<const int> buckets) {
  std::map<int, std::vector<int32_t>> by_bucket;
  for (const int32_t row : NewestByKey(*rows, order_)) {
    by_bucket[buckets.empty() ? 0 : buckets[row]].push_back(row);
  }
  for (const auto& [bucket, indexes] : by_bucket) {
    const bool as_given =
        std::ssize(indexes) == rows->num_rows() && std::ranges::is_sorted(indexes);
    Run run;
    Store(as_given ? rows : TakeRows(*rows, indexes), run);
    const std::scoped_lock lock(mutex_);
    runs_[{.partition = partition, .bucket = bucket}].push_back(std::move(run));
  }
}

void Sorter::Store(const BatchPtr& rows, Run& run) {
  const int64_t bytes = BytesOf(*rows);
  std::unique_lock lock(mutex_);
  const bool fits = held_bytes_ + bytes <= memory_limit_ / 4;
  if (fits) held_bytes_ += bytes;
  if (!fits && !spill_) spill_.emplace();
  lock.unlock();
  const int64_t blocks = bytes / std::max<int64_t>(memory_limit_ / kBlocksInMemory, 64 << 10) + 1;
  const int64_t step = rows->num_rows() / blocks + 1;
  for (int64_t row = 0; row < rows->num_rows(); row += step) {
    BatchPtr slice = rows->Slice(row, step);
    run.push_back(fits ? Block{.rows = std::move(slice)} : Spill(slice, bytes / blocks));
  }
}

Sorter::Block Sorter::Spill(const BatchPtr& rows, int64_t bytes) {
  const auto buffer = columnar::ToIpc(*datafile::DecodePoorDictionaries(rows), bytes);
  return {
      .offset = spill_->Append({buffer->data_as<std::byte>(), static_cast<size_t>(buffer->size())}),
      .size = buffer->size()};
}

BatchPtr Sorter::Load(const Block& block) const {
  if (block.rows) return block.rows;
  const std::shared_ptr<arrow::Buffer> buffer = Unwrap(arrow::AllocateBuffer(block.size));
  spill_->Read(block.offset,
               {buffer->mutable_data_as<std::byte>(), static_cast<size_t>(block.size)});
  return columnar::FromIpc(buffer);
}

std::vector<Sorter::Place> Sorter::places() const {
  return {std::from_range, std::views::keys(runs_)};
}

lsm::RunStream Sorter::Merge(std::span<const Run> runs, std::optional<int> drop_retractions) const {
  std::vector<lsm::RunStream> streams;
  for (const Run& run : runs) {
    streams.emplace_back([this, &run, next = size_t{0}]() mutable {
      return next < run.size() ? Load(run[next++]) : nullptr;
    });
  }
  return lsm::Merge(std::move(streams), {.order = order_, .drop_retractions = drop_retractions});
}

lsm::RunStream Sorter::Read(const Place& place, std::optional<int> drop_retractions) {
  std::vector<Run>& runs = runs_.at(place);
  while (runs.size() > kMostRunsInMerge) {
    const auto count = std::min(kMostRunsInMerge, runs.size() - kMostRunsInMerge + 1);
    Run merged;
    const lsm::RunStream stream = Merge(std::span(runs).first(count), std::nullopt);
    while (const BatchPtr rows = stream()) Store(rows, merged);
    runs.erase(runs.begin(), runs.begin() + static_cast<ptrdiff_t>(count));
    runs.push_back(std::move(merged));
  }
  return Merge(runs, drop_retractions);
}

}  // namespace lakepact::table
