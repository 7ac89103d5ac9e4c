#include "run/cluster_run.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "run/cluster/driver_file_system.h"
#include "run/cluster/remote_pass.h"
#include "run/cluster_request.h"
#include "run/outputs.h"
#include "run/plan/refusal.h"
#include "run/slice/open_slice.h"
#include "sources/files/standard_input.h"

namespace lakepact::app {
namespace {

using distributed::Cluster;
using distributed::Spread;
using pipeline::Report;

void RefuseOnCluster(Diagnostics& findings, const Origin& origin, std::string_view what,
                     std::string_view remedy = "run it without the cluster") {
  Refuse(findings, origin, fmt::format("on a cluster, {}", what), remedy);
}

void RefuseLocalReading(const contract::Asset& asset, const CheckRequest& request,
                        Diagnostics& findings) {
  const contract::Execution& execution = asset.execution;
  if (!execution.transformations.empty()) {
    RefuseOnCluster(findings, execution.declared["transformations"].origin(),
                    "the key transformations",
                    "transform a DataFrame, and run a contract without them on it");
  }
  if (execution.schema_policy.unknown_fields ==
      contract::SchemaPolicy::UnknownFields::kQuarantine) {
    RefuseOnCluster(findings, asset.origin, "unknown_fields: quarantine");
  }
  if (std::ranges::any_of(request.sources, source::IsStandardInput)) {
    RefuseOnCluster(findings, {}, "standard input", "write it to a file that the executors reach");
  }
}

void RefuseLocalWriting(const Plan& plan, Diagnostics& findings) {
  const Origin& origin = plan.input.execution.materialization.origin;
  if (plan.filled.dimension) RefuseOnCluster(findings, origin, "the strategy scd2");
  if (!plan.target.is_table() || !plan.quarantine.is_table()) {
    RefuseOnCluster(findings, origin, "a target or quarantine of Parquet or CSV files",
                    "write tables, or run it without the cluster");
  }
  if (plan.mode == LoadMode::kReplay) RefuseOnCluster(findings, {}, "a replay");
}

Spread Divide(Cluster& cluster, std::unique_ptr<source::Source>& source, bool digests) {
  if (cluster.settings().frame_partitions) return SpreadFrame(cluster, source);
  if (source->abilities().splits) return SpreadSource(cluster, *source, digests);
  throw Error(codes::kUnsupported, "on a cluster, inline data is not supported",
              "run it without the cluster");
}

}  // namespace

Report CheckOnCluster(FileSystem& fs, Cluster& cluster, const Document& contract,
                      const CheckRequest& request, Diagnostics& findings) {
  Report report;
  const std::optional<Plan> plan =
      MakePlan(fs, contract, {.check = request}, /*writes=*/false, report, findings);
  if (!plan) return report;
  RefuseLocalReading(plan->asset, plan->request.check, findings);
  if (findings.has_errors()) return report;
  Slice slice = OpenForCheck(fs, *plan, findings);
  if (!slice.source) return report;
  Spread spread = Divide(cluster, slice.source, /*digests=*/false);
  const BoundJob bound(fs, *plan, *slice.source, slice.traits, findings);
  if (findings.has_errors()) return report;
  distributed::RemotePass pass(fs, cluster, bound.job(), std::move(spread),
                               ShipRequest(*plan, slice.traits));
  ConcludeCheck(pass.Check(findings), findings, report);
  return report;
}

Report RunOnCluster(FileSystem& fs, Cluster& cluster, const Document& contract,
                    const RunRequest& request, Diagnostics& findings) {
  distributed::DriverFileSystem driver(fs, cluster);
  Report report;
  const std::optional<Plan> plan =
      MakePlan(fs, contract, request, /*writes=*/true, report, findings);
  if (!plan) return report;
  RefuseLocalReading(plan->asset, plan->request.check, findings);
  RefuseLocalWriting(*plan, findings);
  if (findings.has_errors()) return report;
  SliceNotes notes;
  Spread spread;
  const Slice slice = OpenSlice(driver, *plan, notes, report, findings, [&](auto& source) {
    spread = Divide(cluster, source, /*digests=*/true);
  });
  if (!slice.source) {
    JudgeIdleRun(*plan, report, findings);
    return report;
  }
  const BoundJob bound(fs, *plan, *slice.source, slice.traits, findings);
  if (bound.filled().soft_deletes) {
    RefuseOnCluster(findings, plan->asset.execution.materialization.origin, "soft_delete_column");
  }
  if (notes.partitions.find_purged) {
    RefuseOnCluster(findings, {}, "reading a source again whose rows have been purged");
  }
  if (findings.has_errors()) return report;
  distributed::RemotePass pass(fs, cluster, bound.job(), std::move(spread),
                               ShipRequest(*plan, slice.traits));
  LoadOutputs(driver, *plan, slice, bound, notes, report, findings, &pass);
  if (notes.rebuild.is_due) {
    RefuseOnCluster(findings, {},
                    "an incremental overwrite of partitions that hold the rows of earlier files",
                    "pass --load-mode full, or run it without the cluster");
  }
  return report;
}

std::string RunClusterTask(FileSystem& fs, std::string_view step, std::string_view common,
                           std::string_view task, const distributed::Mailbox& inbox,
                           distributed::Mailbox& outbox) {
  return distributed::RunTask({.fs = fs,
                               .inbox = inbox,
                               .outbox = outbox,
                               .with_job = std::bind_front(BindShipped, std::ref(fs))},
                              step, common, task);
}

}  // namespace lakepact::app
