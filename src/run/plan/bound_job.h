#pragma once

#include <memory>
#include <optional>

#include "run/pass/job.h"
#include "run/plan/plan.h"
#include "run/plan/slice_traits.h"

namespace lakepact::app {

/// A plan joined to the rows of one slice, or to an executor's share of them: the job, and the
/// links, other assets and stored rows that its rules look at.
class BoundJob {
 public:
  /// Go on only if `findings` has no error. `fs`, `plan` and `source` outlive this.
  BoundJob(FileSystem& fs, const Plan& plan, source::Source& source, const SliceTraits& traits,
           Diagnostics& findings, pipeline::ShareOptions share);
  BoundJob(const BoundJob&) = delete;
  BoundJob& operator=(const BoundJob&) = delete;

  const pipeline::Job& job() const { return job_.value(); }
  /// The plan's, and those of soft deletes.
  const pipeline::FilledColumns& filled() const { return filled_; }

 private:
  /// A copy of the plan's, in which the asset has the slice's spellings and masks.
  contract::Contract contract_;
  pipeline::FilledColumns filled_;
  rules::SkipList skips_;
  std::unique_ptr<rules::OtherAssets> others_;
  std::unique_ptr<rules::KeptRows> kept_;
  std::optional<pipeline::Job> job_;
};

}  // namespace lakepact::app
