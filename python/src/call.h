#pragma once

// Native work that leaves the interpreter free. Callers hold the GIL; `work` must not touch Python.

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "activity.h"
#include "calling_thread.h"
#include "errors.h"

namespace lakepact::python {

/// Runs `work` on another thread while this one waits without the GIL and runs Python's signal
/// handlers. If one raises, as Ctrl-C's does, the flag turns true, `work` is waited for, and the
/// handler's exception is raised in place of whatever `work` gave. Only the main thread gets
/// signals, so any other runs `work` itself, unless it is the `caller` that `work` gives errands
/// to.
void RunInterruptibly(const std::function<void(const Cancelled&)>& work, CallingThread* caller);

/// `RunInterruptibly`, with the result of `work(cancelled)`.
template <typename Work>
auto Call(Work work, CallingThread* caller = nullptr) {
  using Result = std::invoke_result_t<Work, const Cancelled&>;
  if constexpr (std::is_void_v<Result>) {
    RunInterruptibly(work, caller);
  } else {
    std::optional<Result> result;
    RunInterruptibly([&](const Cancelled& cancelled) { result.emplace(work(cancelled)); }, caller);
    return std::move(*result);
  }
}

/// `Call` for work on a contract: an Error carries what `work` has added to `findings`.
template <typename Work>
auto Call(const Document& contract, const Diagnostics& findings, Work work,
          CallingThread* caller = nullptr) {
  try {
    return Call(std::move(work), caller);
  } catch (const Error& error) {
    Raise(error, findings, &contract);
  }
}

}  // namespace lakepact::python
