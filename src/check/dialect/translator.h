#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/dialect/builder.h"
#include "check/dialect/syntax.h"
#include "check/dialect/translate.h"

namespace lakepact::dialect {

/// Walks one statement, and finds the column and the type behind each name.
class Translator {
 public:
  /// `tables` outlives it.
  Translator(Builder builder, const Tables& tables) : builder_(builder), tables_(tables) {}

  std::string WholeQuery(const Query& query);
  std::string WholeTerm(const Term& term);

 private:
  /// A table or a query, under the name by which a FROM clause knows it.
  struct Relation {
    std::string alias;
    std::string synonym;
    std::vector<Column> columns;
    /// Those of its columns that USING has merged with an earlier table's.
    std::vector<std::string> merged;
    /// A merged column has the earlier table's value, as in all joins but RIGHT and FULL.
    bool yields = false;
  };

  /// What the expressions of one SELECT can name.
  struct Scope {
    std::vector<Relation> relations;
    /// The columns of the result, which some clauses may call by their aliases.
    std::span<const Select::Item> items;
    bool prefers_aliases = false;
    /// Rows are grouped by their keys, so a column outside an aggregate is that of a group's first.
    bool picks_first = false;
  };

  /// A translated query.
  struct Rows {
    std::string sql;
    std::vector<Column> columns;
  };

  // translate_queries.cc
  Rows OfQuery(const Query& query);
  Rows OfSetOperation(const Query& query);
  Rows OfSelect(const Select& select, std::span<const Ordering> order_by);
  std::string OfSource(const Source& source);
  Relation TableRelation(const std::string& name);
  std::string OfJoinCondition(const Source& source);
  std::vector<Select::Item> ExpandStars(const Select& select) const;
  std::string OfGroups(const Select& select, std::span<const Select::Item> items);
  std::string OfOrder(std::span<const Ordering> order_by, bool takes_positions,
                      std::span<const std::string> constants = {});
  Value OfPositionOrTerm(const Term& term, std::span<const Select::Item> items);
  void Rename(std::vector<Column>& columns, const Source& source, std::string& sql) const;

  // translate_terms.cc
  Value OfTerm(const Term& term);
  Value OfKind(const Term& term);
  std::string OfCondition(const Term& term);
  Value OfColumn(const Path& path);
  std::optional<Value> FindColumn(const Scope& scope, const Path& path) const;
  std::optional<Value> FindAlias(const Path& path);
  Value OfCall(const Term& call);
  Clauses ClausesOf(const Term& call);
  Value OfCast(const Term& cast);
  Value OfSubquery(const Term& term);
  Value OfMembership(const Term& wanted, const Rows& rows);
  Value Shown(const Value& value) const;

  Builder builder_;
  const Tables& tables_;
  /// From the outermost to the innermost, as are the queries that WITH has named.
  std::vector<Scope> scopes_;
  std::vector<Relation> named_;
  int unnamed_ = 0;
  /// How many terms have been translated, and how deep the current one lies.
  int terms_ = 0;
  int depth_ = 0;
};

}  // namespace lakepact::dialect
