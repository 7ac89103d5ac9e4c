#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "check/cast/caster.h"
#include "check/cast/recorded_spellings.h"
#include "front/tables/real_condition.h"
#include "lake/paimon/table/table.h"
#include "schemas/table/periods.h"

namespace lakepact::app {

/// What is known of the runs that have put rows in one quarantine.
struct QuarantineRuns {
  /// The ids of those that loaded another table.
  std::set<std::string, std::less<>> foreign;
  /// By run id, how each read its text. Runs that read alike share one.
  std::map<std::string, std::shared_ptr<const cast::RecordedSpellings>, std::less<>> spellings;

  void NoteSpellings(const std::vector<table::CommittedRun>& runs);
};

/// Applies a condition on a table's rows to the text in its quarantines, which it casts to the
/// table's types as the run did that left it there. Thread-safe.
class QuarantineCondition {
 public:
  /// `columns` are those of the table `schema` that a verdict's rows are to have. A row whose
  /// source has one of `names` in its path counts as untested. `condition` outlives this.
  QuarantineCondition(const paimon::Store& table, const paimon::TableSchema& schema,
                      const RealCondition& condition, const std::vector<int>& columns,
                      std::vector<std::string> names);

  /// The columns of a quarantine that `Test` needs.
  static std::vector<int> ColumnsOf(const paimon::TableSchema& quarantine);

  /// Finds the rows, cast to the table's types, that go for their key.
  using FindKeyed = std::function<columnar::Rows(const arrow::RecordBatch&)>;

  /// Leaves out the rows of foreign runs.
  RealCondition::Verdict Test(const arrow::RecordBatch& text, const QuarantineRuns& runs,
                              const FindKeyed& find_keyed) const;

 private:
  struct Input {
    std::string name;
    /// What a quarantine may call it, the newest name first.
    std::vector<std::string> spellings;
    /// The earlier names of the fields inside it, each with the present one; empty if ambiguous.
    std::map<std::string, std::string> renamed;
    cast::Caster caster;
    /// A quarantine lacks a derived column, so the members above are those of its source.
    table::Period period = table::Period::kValue;
  };

  columnar::Rows NearlyWanted(const std::string& column, const arrow::Array& text) const;

  const RealCondition& condition_;
  std::vector<std::string> names_;
  /// The columns whose mask withholds every value.
  std::set<std::string> redacted_;
  std::deque<contract::Field> fields_;
  std::vector<Input> inputs_;
  std::vector<columnar::TypePtr> types_;
};

}  // namespace lakepact::app
