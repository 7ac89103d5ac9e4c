#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "check/cast/number_marks.h"
#include "check/cast/typed_source.h"
#include "check/masking/masks.h"
#include "check/rules/context.h"
#include "check/rules/plan.h"
#include "contract/model.h"
#include "run/pass/column_lineage.h"
#include "run/pass/job_counts.h"
#include "schemas/table/masks.h"
#include "sources/source.h"

namespace lakepact::transform {
class Links;
}

namespace lakepact::pipeline {

class StagedPass;

/// For a job whose rows several processes share.
struct ShareOptions {
  /// Takes the place of `Survey::Run`, so that all of them transform the same columns.
  std::function<std::vector<transform::Evidence>(const transform::Survey&)> survey;
  /// This process counts its transformed rows from here on, and the others count elsewhere.
  int64_t rows_before = 0;
  /// Another process, which knows all the inputs, compares their headers with the contract.
  bool skips_headers = false;
};

struct JobOptions {
  /// A masking strategy by column, in place of the contract's.
  std::map<std::string, std::string> masks;
  /// By a field's path, the masks that its values come with.
  table::StoredMasks held_masks;
  /// Columns that the input may have although the asset does not declare them.
  std::vector<std::string> known_columns;
  /// Columns that the input may have or lack, unless the asset declares them.
  std::vector<std::string> ignored_columns;
  rules::Changes changes;
  rules::Context context;
  /// The asset's links; null if it has none.
  std::shared_ptr<const transform::Links> links;
  /// Earlier runs have found decimal commas in the source that this one goes on with.
  bool had_decimal_commas = false;
  /// As in `PassOptions`.
  bool finds_repeats = false;
  /// Shared out between the writers, the uniqueness rules and the SQL engine.
  int64_t memory_limit = int64_t{1} << 30;
  /// Takes the share of the source that has been read. May be empty.
  std::function<void(double)> progress;
  /// Once this is true, the job throws Error with kCancelled unless it has begun to commit.
  const std::atomic<bool>* cancelled = nullptr;
  ShareOptions share;
};

/// One asset of a contract, bound to a source: what `check` and `run` have in common.
class Job {
 public:
  /// Reads no row, except to learn the columns that transformations start from. What is wrong with
  /// the contract or with the files' headers goes to `findings`; go on only if there is no error.
  /// The contract and the source outlive the job.
  Job(const contract::Contract& contract, const contract::Asset& asset, source::Source& source,
      JobOptions options, Diagnostics& findings);
  ~Job();

  /// Each process counts its own rows, once: it checks them, and hands each batch to `consume` if
  /// that is set. With transformations, `pass` gets the rows that they leave. One process then
  /// settles the counts of all, in the order of their rows.
  JobCounts Count(decltype(PassOptions::consume) consume, const CountPass& pass = RunPass) const;
  Outcome Settle(std::vector<JobCounts> shares, Diagnostics& findings) const;
  /// The rules that `pass` is given.
  const rules::Plan& plan() const;
  /// Whether its transformations, or the rules after them, need one process to count all the rows.
  bool NeedsAllRows() const;

  /// With its shapes completed and its masks overridden.
  const contract::Asset& asset() const { return asset_; }
  /// The asset's fields, and then the operation column if it is none of them.
  const std::vector<contract::Field>& input_fields() const { return input_.fields; }
  /// Those of the source's fields that are the asset's.
  std::span<const cast::FieldRef> stored_fields() const {
    return std::span(source_->fields()).first(asset_.fields.size());
  }
  const cast::TypedSource& source() const { return *source_; }
  const JobOptions& options() const { return options_; }
  /// What the rows so far have shown of their decimal mark.
  cast::NumberMarks& marks() const { return marks_; }
  /// The field's name, and every column that transformations make it from.
  std::vector<std::string> OriginsOf(const cast::FieldRef& field) const;
  /// For one of the asset's fields. The source may lack some of the columns.
  ColumnLineage LineageOf(const contract::Field& field) const;

 private:
  std::vector<contract::Field> ExpectedColumns() const;
  void RequireOperations(const std::vector<size_t>& inputs, Diagnostics& findings) const;
  void CompareHeaders(const std::vector<size_t>& inputs, bool pooled, Diagnostics& findings) const;

  contract::Asset asset_;
  contract::Asset input_;
  JobOptions options_;
  source::Source& rows_;
  mutable cast::NumberMarks marks_;
  std::optional<cast::TypedSource> source_;
  /// One of these two does the work.
  std::optional<rules::Plan> plan_;
  std::unique_ptr<StagedPass> stages_;
  std::vector<size_t> inputs_without_header_;
};

}  // namespace lakepact::pipeline
