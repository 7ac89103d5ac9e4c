#pragma once

// Makes row rules judge the row that a merge leaves, where a change lacks some of its columns.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "check/rules/changes.h"
#include "check/rules/context.h"
#include "check/rules/row_set.h"
#include "check/rules/rule.h"

namespace lakepact::rules {

/// A rule that a change fails if it lacks one of `inputs` for which its key has a value, and yet
/// sets `output`, which steps compute from them. So does one that would erase `output` for lack of
/// a column which the table does not store.
contract::Rule InputsRule(const std::string& output, const std::vector<std::string>& inputs);
bool IsInputsRule(const contract::Rule& rule);

/// The rows from which a change takes the values that it lacks; null unless the run merges.
KeptRows* MergedInto(const contract::Asset& asset, const Context& context);

/// Finds, before the pass, the rows on which the kept values reverse a rule's verdict. A kept value
/// is that of the key's last accepted change to have the column, or else the stored one.
class MergedRows : public std::enable_shared_from_this<MergedRows> {
 public:
  /// Runs the row rules of the first round, these among them.
  using Prejudge = std::function<std::unique_ptr<Verdicts>()>;

  /// The arguments outlive it, and `MergedInto` is not null.
  MergedRows(const contract::Asset& asset, const cast::TypedSource& source, const Changes& changes,
             const Context& context, int64_t memory_limit, Prejudge prejudge);

  /// `rule` is a row test without `prepare`, bound from `declared`, which stands on `field` unless
  /// that is null. The test shares the ownership of this, and its `prepare` may be called again
  /// while it runs.
  void Adapt(const contract::Rule& declared, const cast::FieldRef* field, Rule& rule);

  /// For a rule that cannot be asked about a merged row, such as one with a subquery. The test
  /// picks the changes that bring some of `columns`, and lack another for which their key has a
  /// value.
  RowTest RequireTogether(std::vector<int> columns);

  /// The columns that a rule reads, but for the key.
  std::vector<int> ColumnsOf(const contract::Rule& declared, const cast::FieldRef* field) const;

 private:
  struct Judge {
    std::function<columnar::Rows(const cast::Batch&)> pick;
    /// The columns that it reads, but for the key.
    std::vector<int> columns;
    /// For an `InputsRule`, the output; otherwise -1.
    int output = -1;
    /// It cannot be shown the kept values.
    bool is_blind = false;
    std::shared_ptr<RowSet> reversed;
  };
  class Search;

  RowTest Enlist(Judge judge);

  /// The stored value is not the one that a rule would have seen.
  bool IsHidden(int column) const;

  const contract::Asset& asset_;
  const cast::TypedSource& source_;
  const Changes& changes_;
  const Context& context_;
  KeptRows& kept_;
  int64_t memory_limit_;
  Prejudge prejudge_;
  std::vector<Judge> judges_;
  bool started_ = false;
};

}  // namespace lakepact::rules
