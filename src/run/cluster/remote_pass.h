#pragma once

#include <map>
#include <string>
#include <vector>

#include "run/cluster/rule_steps.h"
#include "run/cluster/spread.h"
#include "run/pass/executor.h"

namespace lakepact::distributed {

/// The driver's end of a job's pass. It has tasks read the rows, and combines what they count.
class RemotePass final : public pipeline::Executor {
 public:
  /// `fs`, `cluster` and `job` outlive it, and it outlives its writes. `request` is what
  /// `distributed::Executor::with_job` takes to bind the same job, which needs no stages.
  RemotePass(FileSystem& fs, Cluster& cluster, const pipeline::Job& job, Spread spread,
             std::string request);

  /// Call one of these two, once.
  pipeline::Outcome Check(Diagnostics& findings);
  pipeline::Written Write(const pipeline::LoadOptions& load, const pipeline::Output& accepted,
                          const pipeline::Output& rejected, Diagnostics& findings) override;

 private:
  template <typename Test>
  std::vector<size_t> RulesWith() const;
  Flow FlowOf(Flow::Inbox for_frame) const;
  QueryOrder NewQueryOrder() const;

  void Prepare();
  std::vector<ScanResult> Scan();
  pipeline::Outcome Settle(std::vector<ScanResult>& results, Diagnostics& findings);
  void JudgeKeys(const pipeline::Tallies& tallies, std::map<size_t, pipeline::RuleResult>& judged);
  std::vector<pipeline::NamedKey> NameKeys(size_t rule, const rules::KeyCounter::Repeats& repeats);

  FileSystem& fs_;
  Cluster& cluster_;
  const pipeline::Job& job_;
  const std::vector<rules::Rule>& rules_;
  Spread spread_;
  ScanOrder order_;
};

}  // namespace lakepact::distributed
