#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "check/cast/typed_source.h"
#include "check/rules/changes.h"
#include "check/rules/context.h"
#include "check/rules/rule.h"
#include "contract/model.h"

namespace lakepact::rules {

class RowSet;
class SqlRules;
class TableKeys;
struct Verdicts;

/// Every rule of one asset, bound before any row is read. A rule that cannot be bound is a
/// finding; run the plan only if there is no error.
class Plan {
 public:
  /// The arguments outlive the plan. `sql_memory` bounds the SQL engine, which starts only if a
  /// rule needs it.
  Plan(const contract::Contract& contract, const contract::Asset& asset,
       const cast::TypedSource& source, const Changes& changes, int64_t sql_memory,
       Diagnostics& findings, const Context& context = {});
  ~Plan();

  /// In the contract's order, with distinct names. The first picks the malformed records.
  const std::vector<Rule>& rules() const { return rules_; }

  /// Whether undeclared properties are dropped without the contract having asked for that.
  bool warns_of_undeclared() const { return warns_of_undeclared_; }

  /// The rows that delete their key. Thread-safe.
  columnar::Rows Deletes(const cast::Batch& batch) const;

  /// The rows that the rule at this index counts. `malformed` are those that the first rule picked.
  /// Thread-safe.
  columnar::Rows Pick(size_t rule, const cast::Batch& batch, const columnar::Rows& malformed,
                      const columnar::Rows& deletes) const;

  /// Reads the source to learn what the row rules of the rounds before `round` reject.
  std::unique_ptr<Verdicts> Prejudge(Round round) const;

  /// Takes the quarantined rows of each batch, before any query is measured. Thread-safe.
  void NoteRejected(const cast::Batch& batch, const columnar::Rows& rows) const;

  /// Those rows, if some query leaves them out; otherwise null.
  RowSet* rejected() const;

 private:
  class Binder;
  const cast::TypedSource& source_;
  Changes changes_;
  Context context_;
  bool warns_of_undeclared_;
  std::unique_ptr<SqlRules> sql_;
  std::unique_ptr<TableKeys> table_keys_;
  std::optional<Operations> operations_;
  std::vector<Rule> rules_;
};

}  // namespace lakepact::rules
