#include "formats/datafile/writer.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <algorithm>
#include <bit>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <roaring/roaring64map.hh>
#include <set>
#include <utility>

#include "formats/datafile/deletion_vector.h"
#include "formats/datafile/dictionary.h"
#include "formats/datafile/partitioner.h"
#include "formats/parquet/file.h"
#include "support/base/parallel.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::datafile {
namespace {

// As Arrow holds them. Large enough for readers, and small enough to keep all cores busy.
constexpr int64_t kRowGroupBytes = int64_t{32} << 20;
// What an array costs apart from its values, which matters when partitions get few rows.
constexpr int64_t kArrayOverheadBytes = 512;

struct PlacedBatch {
  std::shared_ptr<arrow::RecordBatch> rows;
  BatchPlace place;
};

using PlacedBatches = std::vector<PlacedBatch>;
using InputCounts = std::vector<std::pair<int, int64_t>>;

void AddRowCount(InputCounts& counts, int input, int64_t rows) {
  if (counts.empty() || counts.back().first != input) counts.emplace_back(input, 0);
  counts.back().second += rows;
}

// By mark, the positions of the rows that have it.
using Marked = std::map<int, std::vector<uint64_t>>;

// Removes the column of marks from `rows`, whose first has the position `first`.
void TakeMarks(std::shared_ptr<arrow::RecordBatch>& rows, uint64_t first, Marked& marked) {
  const int last = rows->num_columns() - 1;
  const columnar::ValueBytes marks(*rows->column(last));
  for (int64_t row = 0; row < rows->num_rows(); ++row) {
    for (int base = 0; const char byte : marks[row]) {
      for (unsigned bits = static_cast<unsigned char>(byte); bits != 0; bits &= bits - 1) {
        marked[base + std::countr_zero(bits)].push_back(first + row);
      }
      base += 8;
    }
  }
  rows = columnar::Unwrap(rows->RemoveColumn(last));
}

struct HeldRows {
  PlacedBatches batches;
  int64_t count = 0;
  int64_t bytes = 0;

  // Returns the bytes that it gained.
  int64_t Add(std::shared_ptr<arrow::RecordBatch> batch, BatchPlace place, int64_t row_bytes) {
    const int64_t gained =
        batch->num_rows() * row_bytes + batch->num_columns() * kArrayOverheadBytes;
    count += batch->num_rows();
    bytes += gained;
    batches.push_back({std::move(batch), place});
    return gained;
  }
};

struct Partition {
  std::vector<Datum> values;
  // Guarded by the writer's mutex.
  HeldRows waiting;

  // Taken before the writer's mutex, and never together with another partition's.
  std::mutex file_mutex;
  std::unique_ptr<ParquetFile> file;
  InputCounts inputs;
  std::map<int, RowPositions> marked;
};

}  // namespace

class PartitionedWriter::Impl {
 public:
  Impl(FileSystem& fs, WriterOptions options)
      : fs_(fs),
        options_(std::move(options)),
        encoder_(options_),
        row_group_bytes_(std::max<int64_t>(
            1, std::min({kRowGroupBytes, options_.memory_limit / 4, options_.target_file_size}))) {}

  ~Impl() {
    for (const WrittenFile& file : closed_) {
      try {
        fs_.Delete(file.path);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no commit names the file.
      }
    }
  }

  void Write(const std::shared_ptr<arrow::RecordBatch>& input, BatchPlace place) {
    RememberFailure([&] {
      const int64_t rows = input->num_rows();
      if (rows == 0) return;
      const auto batch = DecodePoorDictionaries(input);
      const int64_t bytes = columnar::Unwrap(arrow::util::ReferencedBufferSize(*batch));
      const int64_t row_bytes = bytes / rows + 1;
      const int64_t step = row_group_bytes_ / row_bytes + 1;
      for (int64_t row = 0; row < rows; row += step) {
        Accept(batch->Slice(row, step), place, row_bytes);
        while (FlushIfDue()) LimitOpenFiles();
      }
    });
  }

  std::vector<WrittenFile> Finish() {
    RememberFailure([&] {
      if (std::unique_lock lock(mutex_); unsplit_.count > 0) Split(lock);
      std::vector<Partition*> all;
      all.reserve(partitions_.size());
      for (auto& [key, partition] : partitions_) all.push_back(&partition);
      std::ranges::stable_sort(all, std::greater(),
                               [](Partition* it) { return it->waiting.bytes; });
      // Closing waits for the disk, so twice the cores are needed to keep them busy.
      ParallelFor(
          all.size(),
          [&](size_t i) {
            if (std::unique_lock lock(mutex_); all[i]->waiting.count > 0) Flush(*all[i], lock);
            const std::scoped_lock lock(all[i]->file_mutex);
            CloseFile(*all[i]);
          },
          2 * CoreCount());
    });
    return std::exchange(closed_, {});
  }

 private:
  // A failure loses rows, so nothing may succeed after it.
  template <typename Action>
  void RememberFailure(Action action) {
    if (const std::scoped_lock lock(mutex_); failure_) std::rethrow_exception(failure_);
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      progress_.notify_all();
      std::rethrow_exception(failure_);
    }
  }

  void Accept(std::shared_ptr<arrow::RecordBatch> batch, BatchPlace place, int64_t row_bytes) {
    std::unique_lock lock(mutex_);
    if (options_.partition_columns.empty()) {
      Buffer({.rows = std::move(batch)}, place, row_bytes);
      return;
    }
    // Splitting many rows at once leaves far fewer small arrays to allocate and to encode.
    waiting_bytes_ += unsplit_.Add(std::move(batch), place, row_bytes);
    if (unsplit_.bytes >= row_group_bytes_) Split(lock);
  }

  // The caller holds the mutex.
  void Buffer(PartitionRows part, BatchPlace place, int64_t row_bytes) {
    const auto [entry, added] = partitions_.try_emplace(PartitionKey(part.partition));
    Partition& partition = entry->second;
    if (added) partition.values = std::move(part.partition);
    by_size_.erase({partition.waiting.bytes, &partition});
    waiting_bytes_ += partition.waiting.Add(std::move(part.rows), place, row_bytes);
    by_size_.emplace(partition.waiting.bytes, &partition);
  }

  // Takes `rows` away and gives them to `work` in their order, during which `lock` is released.
  template <typename Work>
  void Consume(HeldRows& rows, std::unique_lock<std::mutex>& lock, Work work) {
    HeldRows taken = std::exchange(rows, {});
    waiting_bytes_ -= taken.bytes;
    busy_bytes_ += taken.bytes;
    lock.unlock();
    std::ranges::stable_sort(taken.batches, {}, &PlacedBatch::place);
    work(std::move(taken.batches));
    lock.lock();
    busy_bytes_ -= taken.bytes;
    progress_.notify_all();
  }

  void Split(std::unique_lock<std::mutex>& lock) {
    const int64_t row_bytes = unsplit_.bytes / unsplit_.count;
    std::vector<std::pair<PartitionRows, BatchPlace>> parts;
    Consume(unsplit_, lock, [&](PlacedBatches batches) {
      // Each input is split alone, so that a part has rows of only one.
      for (auto next = batches.begin(); next != batches.end();) {
        const BatchPlace place = next->place;
        arrow::RecordBatchVector own;
        for (; next != batches.end() && next->place.input == place.input; ++next) {
          own.push_back(std::move(next->rows));
        }
        for (PartitionRows& part : SplitByPartition(std::move(own), options_.partition_columns)) {
          parts.emplace_back(std::move(part), place);
        }
      }
    });
    for (auto& [part, place] : parts) Buffer(std::move(part), place, row_bytes);
  }

  // Flushes the largest partition if it fills a row group or memory is short.
  bool FlushIfDue() {
    std::unique_lock lock(mutex_);
    while (!by_size_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      const auto [bytes, largest] = *by_size_.rbegin();
      const bool full = bytes >= row_group_bytes_;
      if (!full && waiting_bytes_ + busy_bytes_ <= options_.memory_limit) break;
      if (full || waiting_bytes_ > busy_bytes_) {
        Flush(*largest, lock);
        return true;
      }
      // Other threads are at work on most of the memory; flushing now would only make small row
      // groups.
      progress_.wait(lock);
    }
    return false;
  }

  void Flush(Partition& partition, std::unique_lock<std::mutex>& lock) {
    by_size_.erase({partition.waiting.bytes, &partition});
    Consume(partition.waiting, lock, [&](PlacedBatches placed) {
      arrow::RecordBatchVector batches;
      batches.reserve(placed.size());
      InputCounts inputs;
      Marked marked;
      for (uint64_t first = 0; PlacedBatch& batch : placed) {
        if (options_.has_marks) TakeMarks(batch.rows, first, marked);
        first += batch.rows->num_rows();
        AddRowCount(inputs, batch.place.input, batch.rows->num_rows());
        batches.push_back(std::move(batch.rows));
      }
      const RowGroup group = encoder_.Encode(batches);
      batches.clear();
      Append(partition, group, inputs, std::move(marked));
    });
  }

  void Append(Partition& partition, const RowGroup& group, const InputCounts& inputs,
              Marked marked) {
    const std::scoped_lock file_lock(partition.file_mutex);
    // Held here while it is written, so that a failure leaves no damaged file to append to.
    auto file = std::move(partition.file);
    if (!file) {
      file = std::make_unique<ParquetFile>(fs_, options_.new_path(partition.values), encoder_);
    }
    file->Append(group);
    partition.file = std::move(file);
    uint64_t earlier = 0;
    for (const auto& [input, rows] : partition.inputs) earlier += rows;
    for (auto& [mark, positions] : marked) {
      for (uint64_t& position : positions) position += earlier;
      partition.marked[mark].addMany(positions.size(), positions.data());
    }
    for (const auto& [input, rows] : inputs) AddRowCount(partition.inputs, input, rows);
    if (partition.file->size() >= options_.target_file_size) {
      CloseFile(partition);
    } else {
      const std::scoped_lock lock(mutex_);
      open_.remove(&partition);
      open_.push_back(&partition);
    }
  }

  void LimitOpenFiles() {
    std::unique_lock lock(mutex_);
    if (std::ssize(open_) <= options_.max_open_files) return;
    Partition& oldest = *open_.front();
    open_.pop_front();
    lock.unlock();
    const std::scoped_lock file_lock(oldest.file_mutex);
    CloseFile(oldest);
  }

  // The caller holds the partition's file mutex.
  void CloseFile(Partition& partition) {
    const auto file = std::move(partition.file);
    if (!file) return;
    WrittenFile written = file->Close();
    written.partition = partition.values;
    written.inputs = std::exchange(partition.inputs, {});
    for (auto& [mark, positions] : std::exchange(partition.marked, {})) {
      written.marked[mark] = EncodeDeletionVector(std::move(positions));
    }
    const std::scoped_lock lock(mutex_);
    open_.remove(&partition);
    closed_.push_back(std::move(written));
  }

  FileSystem& fs_;
  const WriterOptions options_;
  const RowGroupEncoder encoder_;
  const int64_t row_group_bytes_;

  std::mutex mutex_;
  std::condition_variable progress_;
  HeldRows unsplit_;
  std::map<std::string, Partition> partitions_;
  // The partitions that have rows waiting.
  std::set<std::pair<int64_t, Partition*>> by_size_;
  // The partitions that have a file open, least recently written first.
  std::list<Partition*> open_;
  int64_t waiting_bytes_ = 0;
  int64_t busy_bytes_ = 0;
  std::vector<WrittenFile> closed_;
  std::exception_ptr failure_;
};

PartitionedWriter::PartitionedWriter(FileSystem& fs, WriterOptions options)
    : impl_(std::make_unique<Impl>(fs, std::move(options))) {}

PartitionedWriter::~PartitionedWriter() = default;

void PartitionedWriter::Write(const std::shared_ptr<arrow::RecordBatch>& batch, BatchPlace place) {
  impl_->Write(batch, place);
}

std::vector<WrittenFile> PartitionedWriter::Finish() { return impl_->Finish(); }

}  // namespace lakepact::datafile
