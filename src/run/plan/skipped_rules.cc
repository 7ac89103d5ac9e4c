#include "run/plan/skipped_rules.h"

#include "run/pass/job.h"

namespace lakepact::app {
namespace {

// Enough of a source to bind rules to.
class NoRows final : public source::Source {
 public:
  const std::vector<source::Input>& inputs() const override { return inputs_; }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string>) override {
    throw Error(codes::kInternal, "listing a contract's rules must read no row");
  }
  std::string Fingerprint() override { return ""; }

 private:
  std::vector<source::Input> inputs_;
};

}  // namespace

void RequireSkippedRules(const contract::Contract& contract,
                         const std::vector<const contract::Asset*>& assets,
                         const CheckRequest& request) {
  if (request.skip_rules.empty()) return;
  rules::SkipList skips(request.skip_rules);
  skips.skips_all = true;
  for (const contract::Asset* asset : assets) {
    contract::Asset without_steps = *asset;
    without_steps.execution.transformations.clear();
    without_steps.execution.schema_policy = {};
    NoRows rows;
    Diagnostics said_by_the_run;
    const pipeline::Job job(contract, without_steps, rows, {.context = {.skips = &skips}},
                            said_by_the_run);
  }
  skips.RequireAllMatched();
}

}  // namespace lakepact::app
