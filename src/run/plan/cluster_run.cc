#include "run/plan/cluster_run.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "run/cluster/driver_file_system.h"
#include "run/cluster/remote_pass.h"
#include "run/plan/cluster_request.h"
#include "run/plan/inputs.h"
#include "run/plan/intake.h"
#include "run/plan/outputs.h"
#include "run/plan/recorded_masks.h"
#include "run/plan/refusal.h"
#include "run/plan/table_source.h"
#include "run/plan/with_job.h"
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

void RefuseLocalWriting(const WritePlan& plan, const RunRequest& run, Diagnostics& findings) {
  const Origin& origin = plan.input.execution.materialization.origin;
  if (plan.filled.dimension) RefuseOnCluster(findings, origin, "the strategy scd2");
  if (plan.filled.soft_deletes) RefuseOnCluster(findings, origin, "soft_delete_column");
  if (!plan.target.is_table() || !plan.quarantine.is_table()) {
    RefuseOnCluster(findings, origin, "a target or quarantine of Parquet or CSV files",
                    "write tables, or run it without the cluster");
  }
  if (run.replay) RefuseOnCluster(findings, {}, "a replay");
}

Spread Divide(Cluster& cluster, std::unique_ptr<source::Source>& source, bool digests) {
  if (cluster.settings().frame_partitions) return SpreadFrame(cluster, source);
  if (auto* const files = dynamic_cast<source::FileSource*>(source.get())) {
    return SpreadFiles(cluster, *files, digests);
  }
  if (const auto* const table = dynamic_cast<const TableSource*>(source.get())) {
    return SpreadTable(cluster, table->inputs(), table->has_files() ? table->inputs().size() : 0,
                       std::bind_front(&TableSource::DescribeFiles, table));
  }
  throw Error(
      codes::kUnsupported,
      "on a cluster, inline data or the new rows of a file that has grown are not supported",
      "run it without the cluster");
}

}  // namespace

Report CheckOnCluster(FileSystem& fs, Cluster& cluster, const Document& contract,
                      const CheckRequest& request, Diagnostics& findings) {
  RunRequest shipped{.check = request};
  Spread spread;
  const auto open = [&](const auto& model, const auto& asset, const CheckRequest& own,
                        Report&) -> std::unique_ptr<source::Source> {
    RefuseLocalReading(asset, own, findings);
    if (findings.has_errors()) return nullptr;
    auto source = OpenInput(fs, model, asset, contract.name, own, /*run=*/nullptr, findings);
    if (!source) return nullptr;
    shipped.check.source_masks =
        table::SerializeMasks(MasksOfSource(fs, *source, /*may_differ=*/true));
    spread = Divide(cluster, source, /*digests=*/false);
    return source;
  };
  const auto check = [&](const pipeline::Job& job, const WritePlan&, source::Source&,
                         Report& report) {
    distributed::RemotePass pass(cluster, job, std::move(spread),
                                 ShipRequest(contract, shipped, /*writes=*/false));
    ConcludeCheck(pass.Check(findings), findings, report);
  };
  return WithJob(fs, contract, request, /*run=*/nullptr, findings, open, check);
}

Report RunOnCluster(FileSystem& fs, Cluster& cluster, const Document& contract,
                    const RunRequest& request, Diagnostics& findings) {
  distributed::DriverFileSystem driver(fs, cluster);
  RunRequest run = request;
  IntakeNotes notes;
  Spread spread;
  const auto open = [&](const auto& model, const auto& asset, const CheckRequest& own,
                        Report& report) -> std::unique_ptr<source::Source> {
    if (findings.has_errors()) return nullptr;
    RefuseLocalReading(asset, own, findings);
    RefuseLocalWriting(PlanWrite(fs, model, asset, contract.name, own, &run), run, findings);
    if (findings.has_errors()) return nullptr;
    return OpenIntake(driver, model, asset, contract, run, notes, report, findings,
                      [&](auto& source) { spread = Divide(cluster, source, /*digests=*/true); });
  };
  const auto load = [&](const pipeline::Job& job, const WritePlan& plan, source::Source& source,
                        Report& report) {
    if (notes.partitions.find_purged) {
      return RefuseOnCluster(findings, {}, "reading a source again whose rows have been purged");
    }
    // Executors open no intake, but have to make the same plan.
    RunRequest shipped = request;
    shipped.check.source_masks = table::SerializeMasks(MasksOfSource(fs, source));
    shipped.reads_table = run.reads_table;
    shipped.check.op_column = run.check.op_column;
    distributed::RemotePass pass(cluster, job, std::move(spread),
                                 ShipRequest(contract, std::move(shipped), /*writes=*/true));
    LoadOutputs(driver, job, plan, source, run, notes, report, findings, &pass);
    if (notes.rebuild.is_due) {
      RefuseOnCluster(findings, {},
                      "an incremental overwrite of partitions that hold the rows of earlier files",
                      "pass --load-mode full, or run it without the cluster");
    }
  };
  return WithJob(fs, contract, request.check, &run, findings, open, load);
}

std::string RunClusterTask(FileSystem& fs, std::string_view step, std::string_view common,
                           std::string_view task, const distributed::Mailbox& inbox,
                           distributed::Mailbox& outbox) {
  return distributed::RunTask({.fs = fs,
                               .inbox = inbox,
                               .outbox = outbox,
                               .open_table = std::bind_front(OpenDescribedFiles, std::ref(fs)),
                               .with_job = std::bind_front(BindShipped, std::ref(fs))},
                              step, common, task);
}

}  // namespace lakepact::app
