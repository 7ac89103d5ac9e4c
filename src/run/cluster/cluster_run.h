#pragma once

// The use cases `check` and `run` on a cluster. The driver reads and writes metadata alone, and
// executors all the rows. The results are those of `Check` and `Run`.

#include <string>

#include "run/run.h"
#include "support/tasks/cluster.h"
#include "support/tasks/step.h"

namespace lakepact::app {

/// What only one process can do is a finding. If the cluster has a frame, the request's `stream`
/// has its columns and no rows. The memory limit is each task's.
pipeline::Report CheckOnCluster(FileSystem& fs, distributed::Cluster& cluster,
                                const Document& contract, const CheckRequest& request,
                                Diagnostics& findings);
pipeline::Report RunOnCluster(FileSystem& fs, distributed::Cluster& cluster,
                              const Document& contract, const RunRequest& request,
                              Diagnostics& findings);

/// The executor's end: carries out one task of a `Stage`, and gives its result. It may be repeated
/// or killed at any point: the driver removes the files that it leaves.
std::string RunClusterTask(const distributed::Worker& worker, const distributed::Call& call);

}  // namespace lakepact::app
