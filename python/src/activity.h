#pragma once

#include <atomic>

namespace lakepact::python {

using Cancelled = std::atomic<bool>;

/// Native work in progress. The interpreter's exit cancels it and waits until it is destroyed,
/// since work that ran on would meet the libraries under it being torn down.
class Activity {
 public:
  /// Throws Error with kCancelled on any thread but the main one, once the interpreter is exiting.
  Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity() { End(); }

  /// The interpreter's exit no longer waits for it. Needs no GIL.
  void End();

  Cancelled& cancelled() { return cancelled_; }

 private:
  Cancelled cancelled_ = false;
};

/// Call it once, on import.
void StopActivitiesAtExit();

/// Whether this is the thread on which Python runs signal handlers. Needs no GIL.
bool OnMainThread();

/// Throws Error with kCancelled.
[[noreturn]] void ThrowCancelled();

}  // namespace lakepact::python
