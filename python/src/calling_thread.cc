#include "calling_thread.h"

#include <arrow/record_batch.h>
#include <chrono>
#include <utility>

namespace lakepact::python {
namespace {

// How long a signal or a cancellation may go unnoticed.
constexpr std::chrono::milliseconds kLongestWait(20);

class ErrandReader final : public arrow::RecordBatchReader {
 public:
  ErrandReader(CallingThread& thread, std::shared_ptr<arrow::RecordBatchReader> batches)
      : thread_(thread), batches_(std::move(batches)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    if (!thread_.Run([this] { next_ = batches_->Next(); })) ThrowCancelled();
    return std::move(next_).Value(batch);
  }

 private:
  CallingThread& thread_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  arrow::Result<std::shared_ptr<arrow::RecordBatch>> next_;
};

}  // namespace

std::future<void> CallingThread::Start(Activity& activity, std::function<void()> work) {
  activity_ = &activity;
  return std::async(std::launch::async, [this, work = std::move(work)] {
    std::packaged_task<void()> task(work);
    task();
    const std::scoped_lock lock(mutex_);
    // The errand may be a generator that never goes on, and the interpreter must be able to exit.
    if (is_on_errand_) activity_->End();
    has_ended_ = true;
    changed_.notify_all();
    task.get_future().get();
  });
}

bool CallingThread::Serve() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kLongestWait, [&] { return errand_ || has_ended_; });
  if (!errand_) return has_ended_;
  const std::function<void()> errand = std::exchange(errand_, nullptr);
  is_on_errand_ = true;
  lock.unlock();
  errand();
  lock.lock();
  is_on_errand_ = false;
  changed_.notify_all();
  return has_ended_;
}

bool CallingThread::Run(std::function<void()> errand) {
  std::unique_lock lock(mutex_);
  errand_ = std::move(errand);
  changed_.notify_all();
  while (!changed_.wait_for(lock, kLongestWait, [&] { return !errand_ && !is_on_errand_; })) {
    if (!activity_->cancelled()) continue;
    errand_ = nullptr;
    return false;
  }
  return !activity_->cancelled();
}

std::shared_ptr<arrow::RecordBatchReader> ReadOn(
    CallingThread& thread, std::shared_ptr<arrow::RecordBatchReader> batches) {
  return std::make_shared<ErrandReader>(thread, std::move(batches));
}

}  // namespace lakepact::python
