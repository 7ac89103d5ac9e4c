#include "rows.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "call.h"
#include "capsules.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"

namespace lakepact::python {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;
using Clock = std::chrono::steady_clock;

constexpr size_t kReadAhead = 8;
constexpr std::chrono::milliseconds kPollInterval(50);

// Runs the signal handlers. An exception cannot cross the stream's consumer, so one that a handler
// raises is raised again when the consumer returns to Python.
bool Interrupted() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() == 0) return false;
  Py_AddPendingCall(
      [](void* pending) {
        const std::unique_ptr<nb::python_error> exception(static_cast<nb::python_error*>(pending));
        exception->restore();
        return -1;
      },
      std::make_unique<nb::python_error>().release());
  return true;
}

// Turns a pass that pushes into a stream that is pulled. The pass starts at the first read.
class Reader final : public arrow::RecordBatchReader {
 public:
  explicit Reader(Rows rows) : rows_(std::move(rows)) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override {
    if (!producer_.joinable()) return;
    End(arrow::Status::Cancelled("the stream is closed"));
    producer_.join();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return rows_.schema; }

  // A failure repeats, so that a consumer cannot go on with rows missing.
  arrow::Status ReadNext(Batch* batch) override {
    try {
      if (!producer_.joinable()) Start();
      while (true) {
        PollSignals();
        std::unique_lock lock(mutex_);
        if (!changed_.wait_for(lock, kPollInterval, [&] { return end_ || !ready_.empty(); })) {
          continue;
        }
        if (end_ && !end_->ok()) return *end_;
        *batch = nullptr;
        if (ready_.empty()) return *end_;
        *batch = std::move(ready_.front());
        ready_.pop_front();
        changed_.notify_all();
        return arrow::Status::OK();
      }
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  }

 private:
  void Start() {
    activity_.emplace();
    try {
      producer_ = std::thread([this] { Produce(); });
    } catch (const std::exception&) {
      activity_.reset();
      throw;
    }
  }

  void Produce() {
    try {
      rows_.produce(activity_->cancelled(), std::bind_front(&Reader::Offer, this));
      End(arrow::Status::OK());
    } catch (const Error& error) {
      End(arrow::Status::IOError(RenderText(error.diagnostic(), nullptr)));
    } catch (const std::exception& error) {
      End(arrow::Status::IOError(error.what()));
    }
    const std::lock_guard lock(mutex_);
    activity_.reset();
  }

  bool Offer(Batch batch) {
    std::unique_lock lock(mutex_);
    while (!activity_->cancelled() && ready_.size() >= kReadAhead) {
      changed_.wait_for(lock, kPollInterval);
    }
    if (activity_->cancelled()) ThrowCancelled();
    ready_.push_back(std::move(batch));
    changed_.notify_all();
    return true;
  }

  // The first failure stays.
  void End(arrow::Status status) {
    const std::lock_guard lock(mutex_);
    if (!end_ || end_->ok()) end_ = std::move(status);
    if (activity_) activity_->cancelled() = true;
    changed_.notify_all();
  }

  void PollSignals() {
    if (!OnMainThread() || Clock::now() < next_poll_) return;
    next_poll_ = Clock::now() + kPollInterval;
    if (Interrupted()) End(arrow::Status::Cancelled("interrupted"));
  }

  Rows rows_;
  Clock::time_point next_poll_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> ready_;
  std::optional<arrow::Status> end_;
  /// While the producer runs.
  std::optional<Activity> activity_;
  std::thread producer_;
};

nb::capsule Collect(const Rows& rows) {
  return ToCapsule(Call([&](const Cancelled& cancelled) {
    arrow::RecordBatchVector batches;
    rows.produce(cancelled, [&](Batch batch) {
      batches.push_back(std::move(batch));
      return true;
    });
    return columnar::Unwrap(arrow::RecordBatchReader::Make(std::move(batches), rows.schema));
  }));
}

// The first `count` rows, each value as text.
std::vector<std::vector<std::optional<std::string>>> Head(const Rows& rows, int64_t count) {
  std::vector<std::vector<std::optional<std::string>>> head;
  const auto add = [&](const Batch& batch) {
    const int64_t first = std::ssize(head);
    const Batch wanted = batch->Slice(0, count - first);
    head.resize(first + wanted->num_rows());
    for (const columnar::ArrayPtr& column : wanted->columns()) {
      const columnar::ArrayPtr text = columnar::ToValidText(columnar::WithBytesSpelled(column));
      const columnar::ValueBytes values(*text);
      for (int64_t row = 0; row < text->length(); ++row) {
        std::optional<std::string>& cell = head[first + row].emplace_back();
        if (!text->IsNull(row)) cell.emplace(values[row]);
      }
    }
    return std::ssize(head) < count;
  };
  Call([&](const Cancelled& cancelled) { rows.produce(cancelled, add); });
  return head;
}

std::vector<std::string> TypeNames(const Rows& rows) {
  std::vector<std::string> names;
  names.reserve(rows.schema->num_fields());
  for (const auto& field : rows.schema->fields()) names.push_back(field->type()->ToString());
  return names;
}

}  // namespace

void BindRows(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("names", [](const Rows& rows) { return rows.schema->field_names(); })
      .def("schema", [](const Rows& rows) { return ToCapsule(*rows.schema); })
      .def("stream", [](const Rows& rows) { return ToCapsule(std::make_shared<Reader>(rows)); })
      .def("types", TypeNames)
      .def("head", Head)
      .def("collect", Collect);
}

}  // namespace lakepact::python
