#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/dialect/builder.h"
#include "check/dialect/syntax.h"

namespace lakepact::dialect {

/// The arguments of a call. Each is translated when it is first needed, since a word such as `day`
/// may be a unit and no column.
class Arguments {
 public:
  /// `terms` outlive it.
  Arguments(std::span<const Term> terms, std::function<Value(const Term&)> translate)
      : terms_(terms), translate_(std::move(translate)), values_(terms.size()) {}

  size_t size() const { return terms_.size(); }
  const Value& operator[](size_t index);
  /// The unit of time that an argument names; empty if it names none.
  std::string_view Unit(size_t index) const;
  /// Such as `text, integer`, for a message.
  std::string Describe() const;

 private:
  std::span<const Term> terms_;
  std::function<Value(const Term&)> translate_;
  std::vector<std::optional<Value>> values_;
};

/// The call of a function or an operator, as the server means it. Throws Error with kSqlRefused.
Value Apply(const Builder& builder, const std::string& name, Arguments& arguments,
            const Clauses& clauses);

/// Whether a call of this name, without OVER, gives one value for a group of rows.
bool IsAggregate(std::string_view name);

/// `sql` with `name` in the place of `$0`.
std::string WithName(std::string_view sql, std::string_view name);

}  // namespace lakepact::dialect
