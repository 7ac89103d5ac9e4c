#pragma once

// Input whose rows are changes to keys, and not simply rows.

#include <string>
#include <vector>

#include "check/cast/typed_source.h"
#include "check/rules/rule.h"

namespace lakepact::rules {

struct Changes {
  /// Says what each row does to its key. Empty if every row inserts or replaces it.
  std::string op_column;
  /// Further operations that delete.
  std::vector<std::string> delete_values;
  /// The locations of the inputs whose rows all insert or replace, although there is such a column.
  std::vector<std::string> without_operations;
  /// Columns that say which of a key's rows is the newest.
  std::vector<std::string> order_columns;
  /// Something says which of a key's rows wins, so the key may repeat.
  bool has_winner = false;
  /// The inputs count as loaded one by one, so a key may repeat across them but not within one.
  bool one_by_one = false;
  /// Those of `order_columns` whose text must spell a number or an instant.
  std::vector<std::string> spelled_columns;
  /// The run merges only the records that are new.
  bool is_increment = false;
  /// The operation column of earlier runs, if this one names none.
  std::string earlier_op_column;
  /// Of transformed rows: the columns, in lower case, that no row can lack.
  std::vector<std::string> complete_columns;
};

/// Reads an operation column. Thread-safe.
class Operations {
 public:
  Operations(cast::FieldRef column, const Changes& changes,
             const std::vector<source::Input>& inputs);

  /// Picks the rows whose operation is null or unknown.
  Rule KnownRule() const;
  columnar::Rows Deletes(const cast::Batch& batch) const;

 private:
  enum class Effect { kUnknown, kUpsert, kDelete };
  Effect EffectOf(std::string_view operation) const;
  columnar::Rows Having(const cast::Batch& batch, Effect effect) const;

  cast::FieldRef column_;
  /// By input.
  std::vector<bool> applies_;
  /// In lower case.
  std::vector<std::string> deletes_;
  std::vector<std::string> upserts_;
};

/// The rules that make a column fit to order changes. `operations` may be null, and outlives them.
std::vector<Rule> OrderRules(const cast::FieldRef& column, const Changes& changes,
                             const Operations* operations);

}  // namespace lakepact::rules
