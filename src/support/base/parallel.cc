#include "support/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <thread>
#include <utility>
#include <vector>

#include "support/base/cluster_scope.h"
#include "support/base/core_limit.h"

namespace lakepact {
namespace {

std::atomic<int> core_limit = std::numeric_limits<int>::max();

thread_local distributed::Cluster* scoped_cluster = nullptr;

int AllowedCores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

CoreLimit::CoreLimit(int cores) : before_(core_limit.exchange(std::max(cores, 1))) {}
CoreLimit::~CoreLimit() { core_limit = before_; }

ClusterScope::ClusterScope(distributed::Cluster* cluster)
    : before_(std::exchange(scoped_cluster, cluster)) {}
ClusterScope::~ClusterScope() { scoped_cluster = before_; }
distributed::Cluster* ClusterScope::cluster() { return scoped_cluster; }

int CoreCount() { return std::min(AllowedCores(), core_limit.load()); }

void RunWorkers(int workers, const std::function<void(int, const std::atomic<bool>&)>& work) {
  std::atomic<bool> failed = false;
  std::exception_ptr first_failure;
  const auto guarded = [&, cluster = scoped_cluster](int worker) {
    const ClusterScope scope(cluster);
    try {
      work(worker, failed);
    } catch (...) {
      if (!failed.exchange(true)) first_failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int worker = 1; worker < workers; ++worker) threads.emplace_back(guarded, worker);
    guarded(0);
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void ParallelFor(size_t count, const std::function<void(size_t)>& task, int workers) {
  std::atomic<size_t> next = 0;
  RunWorkers(static_cast<int>(std::min<size_t>(count, workers)),
             [&](int, const std::atomic<bool>& failed) {
               for (size_t i = next++; i < count && !failed; i = next++) task(i);
             });
}

}  // namespace lakepact
