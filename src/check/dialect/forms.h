#pragma once

// What each function and operator means to each system. What is not listed here is refused.

#include <span>
#include <string_view>

#include "check/dialect/systems.h"

namespace lakepact::dialect {

/// A call in terms of other calls of the same dialect.
struct Synonym {
  Systems systems;
  /// Any of these, with a space between them.
  std::string_view names;
  size_t arguments;
  /// `$0` is the name, and `$1` the first argument.
  std::string_view sql;
};

/// A call in DuckDB's SQL. The first form that fits a call's arguments counts.
struct Form {
  Systems systems;
  std::string_view names;
  /// With a space between them. `...` repeats the one before it any number of times.
  ///
  /// - `any`, `bool`, `int`, `int32`, `decimal`, `float`, `number`, `text`, `date`, `timestamp`,
  ///   `interval`, `list`: a value of that kind.
  /// - `flat`: a list of values that are no lists.
  /// - `moment`: a date or a timestamp, as a timestamp.
  /// - `padded`: text with its padding.
  /// - `spelt`, `printed`: anything, as the server casts it to text, or as it prints it.
  /// - `same`: of one kind with the other such arguments.
  /// - `ordered`: likewise, and of a kind whose order is known.
  /// - `digits`, `positive`, `one`: a literal integer: any, any above zero, or 1.
  /// - `plain`, `caseless`: a literal string without `\` or `$`, or one without letters.
  /// - `regex`, `solid`: a literal regular expression, or one that does not match empty text.
  /// - `groupless`, `grouped`, `group`: one with no capturing group, with some, or with just one.
  /// - `delimiter`: a literal string that is not empty. `inert`: one that a regular expression also
  ///   takes as it is.
  /// - `@day|week`: one of these units of time, which becomes a literal string.
  /// - `'g'`: this literal string, in any case.
  std::string_view parameters;
  /// A template for `Builder::Make`, in which `$0` is the name.
  std::string_view sql;
};

std::span<const Synonym> Synonyms();
std::span<const Form> OperatorForms();
std::span<const Form> FunctionForms();
std::span<const Form> DateForms();
std::span<const Form> AggregateForms();

/// The unit of time, such as `day`, that a word such as `dd` stands for; empty if there is none.
std::string_view UnitNamed(std::string_view word);

}  // namespace lakepact::dialect
