#pragma once

// Numbers and dates as people write them, for fields that do not say how theirs are written.
// A text is read only if it can mean just one thing.

#include <optional>
#include <string>
#include <string_view>

namespace lakepact::cast {

/// What a text such as `1.234,5` or `1 234` means, in plain digits, under either decimal mark.
struct NumberReadings {
  std::optional<std::string> with_point;
  std::optional<std::string> with_comma;

  bool is_ambiguous() const { return with_point && with_comma && with_point != with_comma; }
};

NumberReadings ReadLooseNumber(std::string_view text);

struct DateReading {
  /// Empty if the text is no date or time, or could be several.
  std::optional<std::string> iso;
  /// It is written like `01/02/2024` or `1.2.24`, and names a real day in some order.
  bool order_matters = false;
};

/// Takes `2024/01/31`, `20240131`, `31.01.2024`, `1/31/2024`, `31 Jan 2024` and `January 31, 2024`,
/// and a time after them or alone, perhaps with AM or PM.
DateReading ReadLooseDate(std::string_view text);

}  // namespace lakepact::cast
