#pragma once

// The use cases `check` and `run` on a cluster. The driver reads and writes metadata alone, and
// executors all the rows. The results are those of `Check` and `Run`.

#include <string>
#include <string_view>

#include "run/cluster/cluster.h"
#include "run/cluster/mailbox.h"
#include "run/plan/run.h"

namespace lakepact::app {

/// What only one process can do is a finding. If the cluster has a frame, the request's `stream`
/// has its columns and no rows. The memory limit is each task's.
pipeline::Report CheckOnCluster(FileSystem& fs, distributed::Cluster& cluster,
                                const Document& contract, const CheckRequest& request,
                                Diagnostics& findings);
pipeline::Report RunOnCluster(FileSystem& fs, distributed::Cluster& cluster,
                              const Document& contract, const RunRequest& request,
                              Diagnostics& findings);

/// The executor's end: as `distributed::RunTask`.
std::string RunClusterTask(FileSystem& fs, std::string_view step, std::string_view common,
                           std::string_view task, const distributed::Mailbox& inbox,
                           distributed::Mailbox& outbox);

}  // namespace lakepact::app
