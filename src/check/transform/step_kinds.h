#pragma once

// How each kind of step is bound.

#include <string>
#include <vector>

#include "check/transform/flow.h"
#include "contract/transformation.h"

namespace lakepact::transform {

namespace step = contract::step;

// Steps that compute a column from the row's others: value_steps.cc.
void Bind(const step::Derive& derive, Flow& flow);
void Bind(const step::Cast& cast, Flow& flow);
void Bind(const step::Trim& trim, Flow& flow);
void Bind(const step::ChangeCase& change, Flow& flow);
void Bind(const step::Coalesce& coalesce, Flow& flow);
void Bind(const step::MapValues& map, Flow& flow);
void Bind(const step::Split& split, Flow& flow);
void Bind(const step::JsonExtract& extract, Flow& flow);
void Bind(const step::Bucket& bucket, Flow& flow);
void Bind(const step::DateDiff& diff, Flow& flow);

/// A contract's expression, ready to be evaluated on `source`.
struct Expression {
  std::string sql;
  Names origins;
  Provenance provenance;
};

/// Casts the columns that it needs, but `rather_text` only if it must.
Expression BindExpression(std::string_view text, Flow& flow, std::string_view rather_text = {});

/// Sets aside the rows on which `expression` raises an error, where SQL can tell.
void GuardErrors(const std::string& expression, std::string rule, Flow& flow);

/// Whether the column `name` is declared as a number whose text has a decimal comma.
bool TakesDecimalComma(const std::string& name, const Flow& flow);

/// A scalar of the contract, as text.
Column Constant(const Node& value);

/// The text of one of several values that the column `output` may take. If that has a decimal
/// comma, so has this, since nothing could tell them apart afterwards.
Column Alternative(Column value, const std::string& output, const Flow& flow);

/// A column as a timestamp, once the rows where it is none are set aside under `rule`.
std::string Moment(const std::string& name, const std::string& rule, Flow& flow);

inline std::string Text(const Column& column) { return AsText(column.sql, column.type); }

/// Notes that `column` may have the values of `input`.
inline void Inherit(Column& column, const Column& input) {
  column.origins.insert_range(input.origins);
  column.provenance.Merge(input.provenance);
}

inline void Inherit(Names& origins, const Column& column) {
  origins.insert(column.origins.begin(), column.origins.end());
}

}  // namespace lakepact::transform
