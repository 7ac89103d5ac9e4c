#pragma once

#include <arrow/type_fwd.h>
#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "activity.h"

namespace lakepact::python {

/// The thread that called into the package, while it waits for native work on other threads. It
/// runs errands for that work, since a generator may be tied to its thread, as one that reads from
/// SQLite is.
class CallingThread {
 public:
  /// Starts `work` on another thread. The activity must outlive it.
  std::future<void> Start(Activity& activity, std::function<void()> work);
  /// Runs an errand, or waits a short while for one. True once the work has ended.
  bool Serve();

  /// For the work, from one thread at a time: waits until the calling thread has run `errand`.
  /// False if the work was cancelled first. The errand may then still be running, so it must use
  /// nothing that the work owns. It must not throw.
  bool Run(std::function<void()> errand);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Activity* activity_ = nullptr;
  std::function<void()> errand_;
  bool is_on_errand_ = false;
  bool has_ended_ = false;
};

/// `batches`, each of which is read on that thread.
std::shared_ptr<arrow::RecordBatchReader> ReadOn(CallingThread& thread,
                                                 std::shared_ptr<arrow::RecordBatchReader> batches);

}  // namespace lakepact::python
