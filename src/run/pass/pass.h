#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "check/cast/advice.h"
#include "check/cast/typed_source.h"
#include "check/rules/plan.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

/// Which rows of a batch go to the quarantine, and why.
struct Verdict {
  struct Failure {
    std::string_view rule;
    columnar::Rows rows;
  };
  std::vector<Failure> failures;
  columnar::Rows rejected;
  /// The rows that delete their key, rejected or not.
  columnar::Rows deletes;
  /// By column, the rejected rows whose value may be a masked column's, though the column has no
  /// mask. No output shows those. It may be shorter than the batch is wide.
  std::vector<columnar::Rows> withheld;
  /// Under `PassOptions::finds_repeats`, the rows that share a key which a failed rule demands to
  /// be unique. They are not rejected, since such a rule stops a run.
  std::vector<Failure> repeats;

  /// Moves `repeats` to the failures.
  void RejectRepeats();

  bool Withholds(size_t column, int32_t row) const {
    return column < withheld.size() && std::ranges::binary_search(withheld[column], row);
  }
};

struct PassOptions {
  /// For the keys of all uniqueness rules together.
  int64_t key_memory = 0;
  /// Takes each judged batch, on several threads at once. May be empty.
  std::function<void(const cast::Batch&, const Verdict&)> consume;
  /// Takes the share of the source that has been read, on one thread at a time. May be empty.
  std::function<void(double)> progress;
  /// Fills `Verdict::repeats`, for which it reads the source once more.
  bool finds_repeats = false;
};

/// What a pass has counted in some of the rows.
struct Tallies {
  struct Picks {
    /// Adds `rows` of the batch.
    void Add(const cast::Batch& batch, const columnar::Rows& rows);
    void Merge(const Picks& other);

    int64_t count = 0;
    /// Input and row number of the earliest.
    std::set<std::pair<int, int64_t>> examples;
  };

  /// Takes in those of other rows.
  void Merge(const Tallies& other);
  /// The rows that `rule` measures.
  int64_t RowsOf(const rules::Rule& rule) const;

  int64_t rows_read = 0;
  int64_t rows_quarantined = 0;
  /// One for each rule.
  std::vector<Picks> rules;
  /// The fields that held undeclared properties.
  std::set<std::string> undeclared;
  cast::Advice advice;
};

/// All that a pass has to find out before its rules can be settled.
struct PassCounts {
  /// Takes in those of other rows.
  void Merge(const PassCounts& other);

  Tallies tallies;
  /// By index, the results of the key tests and the queries, which concern the whole input.
  std::map<size_t, RuleResult> judged;
};

/// Reads the source once on all cores, then judges the rules that concern the whole input.
PassCounts RunPass(const rules::Plan& plan, const cast::TypedSource& source,
                   const PassOptions& options);

/// Gives each rule its result. Adds a warning for nested properties that the contract does not
/// declare.
Outcome SettleRules(const rules::Plan& plan, const cast::TypedSource& source,
                    const PassCounts& counts, Diagnostics& findings);

// The steps of `RunPass`, for a pass that several processes share.

/// Runs the `prepare` of a row test, if it has one.
void PrepareRule(const rules::Rule& rule);

/// Takes the keys of a batch that the rule at this index counts, on several threads at once.
using TakeKeys = std::function<void(size_t rule, const std::vector<columnar::ArrayPtr>& key)>;

/// Judges each row. The rules have been prepared.
Tallies ScanRows(const rules::Plan& plan, const cast::TypedSource& source,
                 const PassOptions& options, const TakeKeys& take_keys);

}  // namespace lakepact::pipeline
