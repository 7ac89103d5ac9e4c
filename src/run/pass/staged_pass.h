#pragma once

#include <memory>
#include <vector>

#include "contract/model.h"
#include "run/pass/job.h"
#include "run/pass/job_counts.h"

namespace lakepact::pipeline {

/// Whether the asset's rows go through SQL steps on their way to the rules.
bool NeedsStages(const contract::Asset& asset);

/// Takes the place of one pass for such an asset: pre steps, a pass, post steps and another pass.
class StagedPass {
 public:
  virtual ~StagedPass() = default;

  /// Null if the source has no columns, and so nothing to transform. The rules of `asset` that may
  /// need a step's columns are then marked as skipped. The arguments outlive the result.
  static std::unique_ptr<StagedPass> Bind(const contract::Contract& contract,
                                          contract::Asset& asset, source::Source& source,
                                          const JobOptions& options, cast::NumberMarks& marks,
                                          Diagnostics& findings);

  /// Those of `fields` that no step makes, and the other columns that the steps or rules take up.
  virtual std::vector<contract::Field> SourceFields(std::vector<contract::Field> fields) const = 0;

  /// The columns that the steps make this one from.
  virtual std::vector<std::string> OriginsOf(const std::string& column) const = 0;
  virtual ColumnLineage LineageOf(const std::string& column) const = 0;

  /// Those of the last pass.
  virtual const rules::Plan& plan() const = 0;

  /// Whether processes that each take some of the rows would get another result than one that takes
  /// them all.
  virtual bool NeedsAllRows() const = 0;

  /// May be called once. It calls `last_pass` on the rows that the steps leave. A batch starts with
  /// the columns of the asset's fields.
  virtual JobCounts Count(const PassOptions& options, const CountPass& last_pass) = 0;

  virtual Outcome Settle(const JobCounts& counts, Diagnostics& findings) = 0;
};

}  // namespace lakepact::pipeline
