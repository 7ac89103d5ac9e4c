#include "run/cluster/cluster_run.h"

#include <algorithm>
#include <utility>

#include "run/cluster/cluster_request.h"
#include "run/cluster/column_steps.h"
#include "run/cluster/remote_pass.h"
#include "run/executors.h"
#include "run/plan/refusal.h"
#include "sinks/all/connectors.h"
#include "sources/files/standard_input.h"
#include "support/base/cluster_scope.h"

namespace lakepact::app {
namespace {

void RefuseOnCluster(Diagnostics& findings, const Origin& origin, std::string_view what,
                     std::string_view remedy = "run it without the cluster") {
  Refuse(findings, origin, fmt::format("on a cluster, {}", what), remedy);
}

class OnCluster final : public Executors {
 public:
  OnCluster(FileSystem& fs, distributed::Cluster& cluster)
      : fs_(fs), cluster_(cluster), scope_(&cluster) {}

  void Admit(const Plan& plan, Diagnostics& findings) override {
    if (std::ranges::any_of(plan.request.check.sources, source::IsStandardInput)) {
      RefuseOnCluster(findings, {}, "standard input",
                      "write it to a file that the executors reach");
    }
    if (plan.request.dry_run) RefuseOnCluster(findings, {}, "a dry run");
    if (plan.request.check.keeps_failed_rows) RefuseOnCluster(findings, {}, "keeping failed rows");
    if (const auto& layout = plan.layout;
        layout && (layout->current || !layout->left_out.empty() || layout->is_transformed)) {
      RefuseOnCluster(findings, {},
                      "checking a stored table that has versions, soft deletes or transformations");
    }
    if (!plan.writes) return;
    if (!plan.target.abilities().spreads || !plan.quarantine.abilities().spreads) {
      RefuseOnCluster(findings, plan.input.execution.materialization.origin,
                      "a target or quarantine of files",
                      "write tables, or run it without the cluster");
    }
    if (plan.mode == LoadMode::kReplay) RefuseOnCluster(findings, {}, "a replay");
  }

  void Adopt(const Plan& plan, std::unique_ptr<source::Source>& source) override {
    if (cluster_.settings().frame_partitions) {
      spread_ = SpreadFrame(cluster_, source);
    } else if (source->abilities().splits) {
      spread_ = SpreadSource(cluster_, *source, /*digests=*/plan.writes);
    } else {
      throw Error(codes::kUnsupported, "on a cluster, inline data is not supported",
                  "run it without the cluster");
    }
  }

  std::unique_ptr<pipeline::Executor> Begin(const Plan& plan, const Slice& slice) override {
    return std::make_unique<distributed::RemotePass>(fs_, cluster_, std::exchange(spread_, {}),
                                                     ShipRequest(plan, slice.traits));
  }

 private:
  FileSystem& fs_;
  distributed::Cluster& cluster_;
  ClusterScope scope_;
  distributed::Spread spread_;
};

}  // namespace

pipeline::Report CheckOnCluster(FileSystem& fs, distributed::Cluster& cluster,
                                const Document& contract, const CheckRequest& request,
                                Diagnostics& findings) {
  OnCluster executors(fs, cluster);
  return Check(fs, executors, contract, request, findings);
}

pipeline::Report RunOnCluster(FileSystem& fs, distributed::Cluster& cluster,
                              const Document& contract, const RunRequest& request,
                              Diagnostics& findings) {
  OnCluster executors(fs, cluster);
  return Run(fs, executors, contract, request, findings);
}

std::string RunClusterTask(const distributed::Worker& worker, const distributed::Call& call) {
  if (auto result = distributed::Serve(
          worker, call, distributed::kSurveyInputs, distributed::kSurveyFrame,
          distributed::kNameColumns, distributed::kSurveyColumns, distributed::kPrepareRule,
          distributed::kScan, distributed::kCountKeys, distributed::kNameKeys,
          distributed::kJudgeQuery, distributed::kWriteBuckets)) {
    return *std::move(result);
  }
  for (const sink::Connector& connector : sink::Connectors()) {
    if (connector.serve_upkeep == nullptr) continue;
    if (auto result = connector.serve_upkeep(worker, call)) return *std::move(result);
  }
  throw Error(codes::kInternal, fmt::format("there is no step \"{}\"", call.step));
}

}  // namespace lakepact::app
