#include "sources/stream/stream_buffer.h"

#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/input/fingerprint.h"
#include "support/columnar/arrays.h"
#include "support/columnar/ipc.h"
#include "support/columnar/status.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

// What an array takes besides its buffers, which matters in a stream of very small batches.
constexpr int64_t kArrayOverhead = 1 << 10;

// A slice of views or of a dictionary refers to the values of the whole batch. This has its own.
std::shared_ptr<arrow::RecordBatch> WithOwnValues(const arrow::RecordBatch& rows) {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (columnar::ArrayPtr column : rows.columns()) {
    column = columnar::WithoutViews(column);
    if (column->type_id() == arrow::Type::DICTIONARY) column = columnar::Plain(column);
    fields.push_back(arrow::field("", column->type()));
    columns.push_back(std::move(column));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), rows.num_rows(), columns);
}

// A serialized batch leaves out its dictionaries, so these are decoded first.
std::string DigestSlice(const arrow::RecordBatch& rows) {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const columnar::ArrayPtr& column : rows.columns()) {
    columns.push_back(columnar::Plain(columnar::WithoutViews(column)));
    fields.push_back(arrow::field("", columns.back()->type()));
  }
  const auto bytes = columnar::Unwrap(arrow::ipc::SerializeRecordBatch(
      *arrow::RecordBatch::Make(arrow::schema(fields), rows.num_rows(), columns),
      arrow::ipc::IpcWriteOptions::Defaults()));
  return DigestText(std::string_view(*bytes));
}

}  // namespace

StreamBuffer::StreamBuffer(std::shared_ptr<arrow::RecordBatchReader> batches, int64_t memory_limit)
    : batches_(std::move(batches)), free_memory_(memory_limit) {}

StreamBuffer::Slice StreamBuffer::Get(size_t index) {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  while (index >= entries_.size()) {
    if (!ReadBatch()) return {};
  }
  Entry& entry = entries_[index];
  Slice slice = entry.slice;
  if (entry.place == Place::kGone) {
    throw Error(codes::kInternal, "the Arrow stream was read again after its last scan");
  }
  if (entry.place == Place::kMemoryUntilRead) {
    entry.place = Place::kGone;
    entry.slice.rows = nullptr;
    lock.unlock();
    entry.digest = DigestSlice(*slice.rows);
  } else if (entry.place == Place::kSpillFile) {
    lock.unlock();
    std::shared_ptr<arrow::Buffer> bytes = columnar::Unwrap(arrow::AllocateBuffer(entry.size));
    file_->Read(entry.offset, std::as_writable_bytes(std::span(bytes->mutable_data(), entry.size)));
    slice.rows = columnar::FromIpc(std::move(bytes));
  }
  return slice;
}

void StreamBuffer::StopKeeping() {
  const std::scoped_lock lock(mutex_);
  keeps_ = false;
}

std::string StreamBuffer::Digests() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  while (ReadBatch()) {
  }
  std::string digests;
  for (const Entry& entry : entries_) {
    digests += entry.slice.rows ? DigestSlice(*entry.slice.rows) : entry.digest;
  }
  return digests;
}

bool StreamBuffer::ReadBatch() {
  if (!batches_) return false;
  try {
    const auto batch = columnar::Unwrap(batches_->Next(), codes::kIo, kStreamName);
    if (batch) {
      Add(batch);
    } else {
      batches_ = nullptr;
    }
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  return batches_ != nullptr;
}

void StreamBuffer::Add(const std::shared_ptr<arrow::RecordBatch>& batch) {
  const int64_t rows = batch->num_rows();
  if (rows == 0) return;
  const int64_t bytes =
      arrow::util::TotalBufferSize(*batch) + (batch->num_columns() + 1) * kArrayOverhead;
  const bool fits = !file_ && bytes <= free_memory_;
  if (fits) free_memory_ -= bytes;
  // The start of a large stream is not worth the memory that a merge could use.
  if (!fits && keeps_ && !file_) {
    for (Entry& entry : entries_) Spill(entry);
  }
  for (int64_t offset = 0; offset < rows; offset += datafile::kBatchRows) {
    Entry& entry = entries_.emplace_back();
    entry.slice = {batch->Slice(offset, datafile::kBatchRows), next_row_ + offset};
    if (!keeps_) {
      entry.place = Place::kMemoryUntilRead;
    } else if (!fits) {
      Spill(entry);
    }
  }
  next_row_ += rows;
}

void StreamBuffer::Spill(Entry& entry) {
  entry.digest = DigestSlice(*entry.slice.rows);
  const auto rows = WithOwnValues(*std::exchange(entry.slice.rows, nullptr));
  const auto bytes = columnar::ToIpc(*rows, arrow::util::ReferencedBufferSize(*rows).ValueOr(0));
  if (!file_) file_.emplace();
  entry.place = Place::kSpillFile;
  entry.size = bytes->size();
  entry.offset = file_->Append(std::as_bytes(std::span(bytes->data(), bytes->size())));
}

}  // namespace lakepact::source
