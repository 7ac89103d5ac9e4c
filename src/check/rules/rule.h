#pragma once

// A contract's rules, bound to a source and ready to run.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "check/cast/typed_source.h"
#include "contract/model.h"
#include "support/sql/trend.h"

namespace lakepact::rules {

class RowSet;

/// Counts the rows that it picks from each batch.
struct RowTest {
  /// Thread-safe.
  std::function<columnar::Rows(const cast::Batch&)> pick;
  /// If set, runs once before the pass.
  std::function<void()> prepare;
  /// The rows that `prepare` finds and `pick` then picks. Another process may find them instead.
  std::shared_ptr<RowSet> prepared;
};

/// Counts the rows whose key an earlier row has. A key that holds a null is left out.
struct KeyTest {
  std::vector<cast::FieldRef> key;
  /// Only an earlier row of the same input counts.
  bool per_input = false;
};

struct RowCountTest {};

/// Takes its own look at all the rows, after the pass.
struct QueryTest {
  /// The value as text, or nullopt for null. Throws Error with kQueryFailed.
  std::function<std::optional<std::string>()> measure;
  /// The value could be, or tell, a masked column's real value.
  bool confidential = false;
  /// `seconds`, `percent`, or empty for a query's own value.
  std::string unit;
  sql::Trend trend = sql::Trend::kUnknown;
};

struct Skipped {
  std::string reason;
  /// Nothing is left unchecked that lakepact was to check, as with prose. Otherwise a rule of error
  /// severity stops the run.
  bool excused = false;
};

using Test = std::variant<Skipped, RowTest, KeyTest, RowCountTest, QueryTest>;

/// A row test whose `prepare` needs the verdicts of others comes in a later round than they.
enum class Round { kRow, kOwnParents, kTableKeys, kEnd };

struct Rule {
  std::string name;
  Test test;
  Severity severity = Severity::kError;
  /// What the test's value must meet. A count with none must be zero.
  std::vector<contract::Threshold> thresholds;
  bool percent = false;
  /// A test of the whole input leaves out the quarantined rows.
  bool accepted_rows_only = false;
  /// For a rule without thresholds: what it asks of each row, in a few words.
  std::string demand;
  /// What it asks as a sentence, where "must be" and the demand would not say it.
  std::string asks;
  /// The top-level columns that it judges, unless its name begins with the one column's.
  std::vector<std::string> columns;
  /// It also applies to a row that deletes its key.
  bool judges_deletes = false;
  /// The rows that it picks could not be stored, so `--skip-rule` does not apply.
  bool is_essential = false;
  /// The contract does not state it, so a report shows it only if it does not hold.
  bool is_quiet = false;
  /// A row that it picks stops the run.
  bool blocks = false;
  Round round = Round::kRow;
  /// As in `Context`.
  int64_t rows_of_whole = 0;

  /// The rows that it picks go to the quarantine, and the others are still committed.
  bool quarantines() const;
};

}  // namespace lakepact::rules
