#include "sources/stream/arrow_stream.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <atomic>
#include <limits>
#include <utility>

#include "formats/input/columns.h"
#include "formats/input/fingerprint.h"
#include "sources/input_scan.h"
#include "sources/stream/stream_buffer.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

// The writers, the uniqueness rules and the SQL engine share the rest of the memory limit.
constexpr int64_t kLimitsPerBuffer = 8;

class StreamCursor final : public Cursor {
 public:
  StreamCursor(StreamBuffer& buffer, const Input& input, const std::vector<std::string>& wanted)
      : buffer_(buffer) {
    places_.reserve(wanted.size());
    for (const std::string& name : wanted) places_.push_back(FindColumn(input.columns, name));
  }

  bool Next(Batch& batch) override {
    const StreamBuffer::Slice slice = buffer_.Get(next_++);
    if (!slice.rows) return false;
    batch.first_row = slice.first_row;
    batch.rows = slice.rows->num_rows();
    // Views are converted as each slice is read, so the input is never held twice.
    for (const std::optional<size_t>& place : places_) {
      batch.columns.push_back(
          place ? columnar::WithoutViews(slice.rows->column(static_cast<int>(*place))) : nullptr);
    }
    return true;
  }

  // A stream does not tell its length.
  double progress() const override { return 0; }

 private:
  StreamBuffer& buffer_;
  std::vector<std::optional<size_t>> places_;
  std::atomic<size_t> next_ = 0;
};

class StreamSource final : public Source {
 public:
  StreamSource(const ArrowStream& stream, int64_t memory_limit)
      : inputs_{{.path = kStreamName,
                 .columns = stream.batches->schema()->field_names(),
                 .columns_known = true,
                 .location = "arrow:stream"}},
        is_in_memory_(stream.is_in_memory),
        buffer_(stream.batches, is_in_memory_ ? std::numeric_limits<int64_t>::max()
                                              : memory_limit / kLimitsPerBuffer) {
    RequireDistinctColumns(inputs_.front().columns, kStreamName);
  }

  const std::vector<Input>& inputs() const override { return inputs_; }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t /*input*/) {
      return std::make_unique<StreamCursor>(buffer_, inputs_.front(), wanted);
    });
  }

  std::string Fingerprint() override {
    Input& input = inputs_.front();
    if (input.digest.empty()) {
      std::string all;
      for (const std::string& name : input.columns) all += DigestText(name);
      input.digest = DigestText(all + buffer_.Digests());
    }
    return input.digest;
  }

  void ExpectLastScan() override {
    if (!is_in_memory_) buffer_.StopKeeping();
  }

 private:
  std::vector<Input> inputs_;
  bool is_in_memory_;
  StreamBuffer buffer_;
};

}  // namespace

std::unique_ptr<Source> OpenArrowStream(const ArrowStream& stream, int64_t memory_limit) {
  return std::make_unique<StreamSource>(stream, memory_limit);
}

}  // namespace lakepact::source
