#pragma once

// Values as the whole input is declared to spell them, by the asset or by flags.

#include <optional>
#include <string>
#include <string_view>

#include "contract/model.h"
#include "support/base/date_pattern.h"
#include "support/columnar/arrays.h"

namespace lakepact::cast {

/// Gives a top-level field, and those inside it, what `input` says of their types, unless they say
/// it themselves.
void Inherit(const contract::InputSpelling& input, contract::Field& field);

contract::Rounding RoundingOf(const contract::InputSpelling& input);

/// Whether `input` says anything about numbers.
bool SpellsNumbers(const contract::InputSpelling& input);

/// `text` without its unit, with its sign in front, and with a point for a declared decimal mark.
/// Nullopt if its marks are not the declared ones.
std::optional<std::string> RespellNumber(std::string_view text,
                                         const contract::InputSpelling& input);

/// Reads dates in a declared format, with or without a time after them.
class DateSpelling {
 public:
  explicit DateSpelling(std::string_view format);

  /// In ISO 8601. Any other text stays as it is, unless it could then be misread: that is nullopt.
  std::optional<std::string> Respell(std::string_view text) const;

 private:
  DatePattern pattern_;
  bool rivals_iso_;
};

/// For finding the type of a column of text: its null words are null, and what `input` declares to
/// be a date or a number is plain. No other value then looks like one.
columnar::ArrayPtr RespellUntyped(const columnar::ArrayPtr& text,
                                  const contract::InputSpelling& input);

}  // namespace lakepact::cast
