#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/cast/caster.h"
#include "front/tables/real_condition.h"

namespace lakepact::app {

/// Applies a condition on a table's rows to the text in its quarantines, which it casts to the
/// table's types as a run does. Thread-safe.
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

  /// Leaves out the rows of the runs in `foreign`, which are another table's.
  RealCondition::Verdict Test(const arrow::RecordBatch& text,
                              const std::set<std::string, std::less<>>& foreign,
                              const FindKeyed& find_keyed) const;

 private:
  struct Input {
    std::string name;
    /// What a quarantine may call it, the newest name first.
    std::vector<std::string> spellings;
    /// The earlier names of the fields inside it, each with the present one; empty if ambiguous.
    std::map<std::string, std::string> renamed;
    cast::Caster caster;
  };

  bool HasDoubtfulPoints(const arrow::RecordBatch& text) const;
  RealCondition::Verdict TestAs(bool points_group, const arrow::RecordBatch& text,
                                const std::set<std::string, std::less<>>& foreign,
                                const FindKeyed& find_keyed) const;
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
