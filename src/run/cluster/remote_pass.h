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
  /// `fs` and `cluster` outlive it. `request` is what `ShipRequest` gave.
  RemotePass(FileSystem& fs, Cluster& cluster, Spread spread, std::string request);

  bool is_remote() const override { return true; }
  pipeline::ShareOptions ForJob() override;

  pipeline::Outcome Check(const pipeline::Job& job, Diagnostics& findings) override;
  pipeline::Written Write(const pipeline::Job& job, const std::vector<pipeline::AddedColumn>& added,
                          const pipeline::DispatchOrder& order, const pipeline::Output& accepted,
                          const pipeline::Output& rejected, Diagnostics& findings) override;

 private:
  const std::vector<rules::Rule>& all_rules() const { return job_->plan().rules(); }
  template <typename Test>
  std::vector<size_t> RulesWith() const;
  QueryOrder NewQueryOrder() const;

  ClusterWriters& Begin(const pipeline::Output& output,
                        std::unique_ptr<table::Transaction>& transaction);
  void Prepare(const pipeline::Job& job);
  std::vector<ScanResult> Scan();
  pipeline::Outcome Settle(std::vector<ScanResult>& results, Diagnostics& findings);
  void JudgeKeys(const pipeline::Tallies& tallies, std::map<size_t, pipeline::RuleResult>& judged);
  std::vector<pipeline::NamedKey> NameKeys(size_t rule, const rules::KeyCounter::Repeats& repeats);

  FileSystem& fs_;
  Cluster& cluster_;
  /// Set by `Prepare`.
  const pipeline::Job* job_ = nullptr;
  Spread spread_;
  ScanOrder order_;
};

}  // namespace lakepact::distributed
