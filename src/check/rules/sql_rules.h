#pragma once

#include <expected>
#include <memory>
#include <set>
#include <string>

#include "check/cast/typed_source.h"
#include "check/dialect/engine.h"
#include "check/rules/context.h"
#include "check/rules/row_set.h"
#include "check/rules/rule.h"
#include "contract/model.h"
#include "support/sql/database.h"
#include "support/sql/restricted.h"

namespace lakepact::rules {

/// It has a mask, or a field inside it has.
bool HoldsMask(const contract::Field& field);

/// The cast rows of `source`, which outlives the result.
sql::TableSource AsTable(const cast::TypedSource& source);

/// Binds the rules that need the SQL engine. It must outlive the tests that it makes.
class SqlRules {
 public:
  /// The arguments outlive it.
  SqlRules(const contract::Contract& contract, const contract::Asset& asset,
           const cast::TypedSource& source, int64_t memory_limit, const Context& context);

  /// `field` is the property that the rule stands on, or null. Throws Error with kInvalidSql or
  /// kSqlRefused.
  Test BindSql(const contract::Rule& rule, const cast::FieldRef* field);

  /// `function` is avg, sum, min or max.
  Test BindAggregate(std::string_view function, const cast::FieldRef& field);

  /// `aggregate` is an expression of ours that gives one value for the asset.
  QueryTest Measure(const std::string& aggregate, bool confidential, bool accepted_rows_only);

  /// Picks the rows whose positions `query` gives. It runs once, before the pass.
  RowTest BindPositions(const std::string& query);

  /// A query for the whole input, with each row's position.
  std::string NumberedInput() const { return Relation(whole_input_, /*numbered=*/true); }

  /// A query for these columns of `rows`.
  std::string AddRelation(sql::TableSource rows, const OtherAssets::Columns& columns);

  OtherAssets& others() const { return others_; }

  /// The rows that LakeLogic's dataset rules do not see.
  RowSet& rejected() { return rejected_; }

 private:
  bool AggregatesRows(const std::string& expression);
  /// The rule's SQL in DuckDB's dialect.
  std::expected<std::string, Skipped> Translate(const contract::Rule& rule,
                                                const cast::FieldRef* field);
  std::string PhysicalType(const std::string& table, const std::string& column) const;
  /// `name` is one of the known tables. Null for a link.
  const contract::Asset* FindAsset(const std::string& name) const;
  std::optional<Skipped> AttachAssets(const std::set<std::string>& names);
  std::optional<Skipped> AttachAsset(const std::string& name);
  QueryTest BindQuery(const std::string& query, bool confidential, bool accepted_rows_only = false);
  Test BindPredicate(const sql::RestrictedSql& predicate, bool null_passes);
  RowTest EachBatchPredicate(const std::string& condition);
  RowTest WholeInputPredicate(const std::string& condition);
  /// The positions of the rows of `scan` on which `expression` raises an error, ascending.
  std::vector<int64_t> FindRaising(sql::Connection& connection, const std::string& scan,
                                   const std::string& expression) const;
  std::string FailingRowsQuery(const std::string& scan, const std::string& condition) const;
  std::string Relation(const std::string& scan, bool numbered) const;
  std::vector<std::string> NamePath(const cast::FieldRef& field) const;
  bool MayReveal(const sql::RestrictedSql& parsed) const;

  const contract::Contract& contract_;
  const contract::Asset& asset_;
  const cast::TypedSource& source_;
  OtherAssets& others_;
  /// The fields, then each row's position.
  std::shared_ptr<arrow::Schema> schema_;
  /// The tables that have a view, and all that SQL may name. In lower case.
  std::set<std::string> attached_;
  std::set<std::string> known_tables_;
  /// Those of the attached assets' columns that are masked or hold what is.
  std::set<std::string> confidential_;
  RowSet rejected_;
  /// What the running query leaves out of the whole input, or null.
  const RowSet* hidden_ = nullptr;
  sql::Database database_;
  sql::Connection connection_;
  dialect::Engine engine_{connection_};
  std::string whole_input_;
};

}  // namespace lakepact::rules
