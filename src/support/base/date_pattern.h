#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/calendar.h"

namespace lakepact {

/// A pattern in the syntax of the JDK's DateTimeFormatter, such as `dd/MM/yyyy HH:mm[:ss]`.
/// Month and day names are English.
class DatePattern {
 public:
  /// Throws Error with kUnsupported for a letter that it does not know.
  explicit DatePattern(std::string_view pattern);

  /// The same from a pattern such as `%d/%m/%Y`, read as Python reads it in the C locale.
  static DatePattern FromStrptime(std::string_view pattern);

  /// Nullopt unless all of `text` matches and names a real date and time.
  std::optional<DateTime> Parse(std::string_view text) const;

  struct Token {
    /// A pattern letter, `[` for an optional section, a space for any white space, `%` for
    /// strptime's two-digit year, or 0 for literal text.
    char letter = 0;
    int count = 0;
    std::string literal;
    std::vector<Token> section;
  };

 private:
  std::vector<Token> tokens_;
};

}  // namespace lakepact
