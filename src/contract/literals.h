#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "contract/model.h"
#include "contract/temporal.h"
#include "lakepact/diagnostic.h"
#include "support/base/number.h"

namespace lakepact::contract {

/// Numbers, dates and times: the types that bounds apply to.
bool IsOrdered(const Type& type);

/// Reads the values that a contract spells for one field, which outlives it.
class LiteralParser {
 public:
  /// An unknown time zone or an unusable date format is a finding.
  LiteralParser(const Field& field, Diagnostics& findings)
      : type_(field.type), temporal_(field, findings) {}

  /// The place of `text` in the order of the field's type. Nullopt if it has none.
  std::optional<Number> Rank(std::string_view text) const;

  /// Equal for two spellings of one value, such as `1` and `1.0`.
  struct Identity {
    std::optional<Number> rank;
    std::string text;
    friend auto operator<=>(const Identity&, const Identity&) = default;
  };
  Identity Identify(std::string_view text) const;

 private:
  const Type& type_;
  TemporalParser temporal_;
};

/// One end of a range of ranks.
struct Limit {
  Number rank;
  const Bound* bound = nullptr;
};

/// The strictest of a field's minimums or maximums. Unreadable ones are passed over.
std::optional<Limit> Strictest(const std::vector<Bound>& bounds, bool lower,
                               const LiteralParser& parser);

/// A rule's thresholds, with those that its metric implies, as the bounds of a number. Thresholds
/// that exclude a value or a range are left out.
Field MeasureOf(const Rule& rule);

/// The unscaled values from `lowest` to `highest`, both included.
struct UnscaledRange {
  Int128 lowest = 0;
  Int128 highest = 0;
};

/// What an integer or a decimal type holds; nullopt for other types.
std::optional<UnscaledRange> RangeOf(const Type& type);

}  // namespace lakepact::contract
