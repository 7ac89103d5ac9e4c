#include "call.h"

#include <future>

namespace lakepact::python {

void RunInterruptibly(const std::function<void(const Cancelled&)>& work, CallingThread* caller) {
  Activity activity;
  Cancelled& cancelled = activity.cancelled();
  if (!OnMainThread() && caller == nullptr) {
    const nb::gil_scoped_release unlocked;
    work(cancelled);
    return;
  }
  CallingThread without_errands;
  CallingThread& self = caller != nullptr ? *caller : without_errands;
  std::future<void> done = self.Start(activity, [&] { work(cancelled); });
  const auto is_done = [&] {
    const nb::gil_scoped_release unlocked;
    return self.Serve();
  };
  while (!is_done()) {
    if (PyErr_CheckSignals() == 0) continue;
    nb::python_error interruption;
    cancelled = true;
    {
      const nb::gil_scoped_release unlocked;
      done.wait();
    }
    throw std::move(interruption);
  }
  done.get();
}

}  // namespace lakepact::python
