#pragma once

// Text in a column that orders changes counts as the number or the instant that it spells.

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "support/base/number.h"

namespace lakepact::table {

class TextOrder {
 public:
  /// Takes a decimal number, or an ISO 8601 date or timestamp with a fraction of any length. One
  /// without an offset is in UTC.
  static std::optional<TextOrder> Parse(std::string_view text);

  /// A number and an instant are unordered.
  std::partial_ordering operator<=>(const TextOrder& other) const;

 private:
  /// Whole seconds since 1970, for an instant.
  std::optional<int64_t> seconds_;
  /// The number, or the instant's fraction of a second.
  Number number_;
};

}  // namespace lakepact::table
