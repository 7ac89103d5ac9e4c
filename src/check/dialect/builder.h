#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/dialect/engine.h"
#include "check/dialect/systems.h"
#include "check/dialect/value.h"

namespace lakepact::dialect {

/// What goes with the call of an aggregate or a window function.
struct Clauses {
  bool distinct = false;
  /// ` FILTER (WHERE ...)` and ` OVER (...)`, or empty.
  std::string filter;
  std::string window;

  bool empty() const { return !distinct && filter.empty() && window.empty(); }
};

/// Builds DuckDB's SQL for values, as one dialect means them.
class Builder {
 public:
  /// The arguments outlive it.
  Builder(Engine& engine, const Dialect& dialect) : engine_(engine), dialect_(dialect) {}

  Engine& engine() const { return engine_; }
  const Dialect& dialect() const { return dialect_; }
  bool Is(Systems systems) const { return dialect_.Is(systems); }

  /// Fills in a template of DuckDB's SQL, and finds the type of the result.
  ///
  ///   $1 to $9   an argument              $*  all of them
  ///   $k1        its `Key`                $+  the keys of all but the first
  ///   $n         whether any is null      $d  DISTINCT, if the call has it
  ///   $w         the call's FILTER and OVER
  ///   $a         the first argument, which stops the run unless it is ASCII
  Value Make(std::string_view sql, const std::vector<Value>& arguments,
             const Clauses& clauses = {}) const;

  /// DuckDB's own cast.
  Value As(const Value& value, const SqlType& type) const;
  Value As(const Value& value, std::string type) const;

  /// SQL that is equal for two values exactly if the server takes them for equal.
  std::string Key(const Value& value) const;
  bool HasKey(const Value& value) const { return Key(value) != value.sql; }

  /// Refuses text whose order depends on a collation that the contract does not name.
  void RequireOrder(std::span<const Value> values) const;

  /// `value` as the server takes it where it wants one of `type`'s kind, which matters for null and
  /// for literals. Nullopt if lakepact does not know how.
  std::optional<Value> Coerce(const Value& value, const SqlType& type) const;

  /// Brings values that are compared, or that are results of one CASE, to one kind. False if they
  /// are of kinds that do not go together.
  bool Unify(std::span<Value> values) const;

  /// BigQuery takes a literal such as 0.1 for a float, except beside a decimal.
  void ReadLiteralsBesideDecimals(std::span<Value> values) const;

 private:
  void UnifyNumbers(std::span<Value> values) const;

  Engine& engine_;
  const Dialect& dialect_;
};

/// The digits after the point that MySQL shows of `value`.
inline int ShownScale(const Value& value) { return value.shown_scale.value_or(value.type.scale); }

}  // namespace lakepact::dialect
