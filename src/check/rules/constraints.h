#pragma once

#include <vector>

#include "check/rules/rule.h"
#include "check/rules/value_checks.h"

namespace lakepact::rules {

/// Applies `check` to a field at any depth, and picks the rows that hold a failing value.
RowTest OnField(const cast::FieldRef& field, ValueCheck check);

/// The rules that a field's type, nullability and constraints make, named `<field>.<keyword>`.
/// Its children and its `quality` list are not included.
std::vector<Rule> BindConstraints(const cast::FieldRef& field, Diagnostics& findings);

}  // namespace lakepact::rules
