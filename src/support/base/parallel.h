#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace lakepact {

/// The cores that this process may use.
int CoreCount();

/// Runs `work(worker, failed)` on `workers` threads, the caller's among them, and waits for all.
/// `failed` turns true when one throws, so the others can stop; the first exception is rethrown.
void RunWorkers(int workers, const std::function<void(int, const std::atomic<bool>&)>& work);

/// Calls `task(i)` for each i below `count`, on up to `workers` threads.
void ParallelFor(size_t count, const std::function<void(size_t)>& task, int workers = CoreCount());

}  // namespace lakepact
