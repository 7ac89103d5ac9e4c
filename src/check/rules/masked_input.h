#pragma once

// Input that a table stored masked, so that rules on its real values cannot be judged.

#include <map>
#include <optional>
#include <string>

#include "check/cast/typed_source.h"
#include "check/rules/rule.h"
#include "contract/model.h"

namespace lakepact::rules {

/// What a rule needs of a column. Each includes those above it.
enum class Need { kNulls, kEquality, kValues };

class MaskedInput {
 public:
  /// `masks` is by a field's path, and outlives it.
  explicit MaskedInput(const std::map<std::string, contract::Mask>& masks) : masks_(masks) {}

  /// Why the rule is skipped, if the field's mask has destroyed what it needs.
  std::optional<Skipped> Hides(const cast::FieldRef& field, Need need) const;

  /// The same for SQL, which needs the values of every column that it names.
  std::optional<Skipped> HidesFrom(std::string_view sql) const;

 private:
  const std::map<std::string, contract::Mask>& masks_;
};

}  // namespace lakepact::rules
