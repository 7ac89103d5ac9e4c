#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "support/base/date_pattern.h"
#include "support/base/number.h"
#include "support/base/time_zone.h"

namespace lakepact::codes {
/// A constraint or an option does not fit its field's type, or names an unknown time zone.
inline constexpr Code kUnusableOption{"unusable-option"};
}  // namespace lakepact::codes

namespace lakepact::contract {

/// Reads the dates, times or timestamps of one field, which outlives it. Thread-safe.
class TemporalParser {
 public:
  /// An unknown time zone or an unusable date format is a finding.
  TemporalParser(const Field& field, Diagnostics& findings);

  /// Days for a date, microseconds otherwise, rounded if the field says so. Without `use_pattern`
  /// the text is ISO 8601. A field that counts since 1970 takes ISO 8601 too.
  std::optional<int64_t> Parse(std::string_view text, bool use_pattern) const;

  bool is_utc() const { return zone_.is_utc(); }

 private:
  std::optional<int64_t> ParseCount(const Number& count) const;
  std::optional<int64_t> ParseRounded(std::string_view text, bool is_iso) const;
  /// `finer` tells what lies beyond the moment's last microsecond.
  std::optional<int64_t> Round(DateTime moment, const Number::Scaled& finer) const;
  std::optional<int64_t> ToValue(const DateTime& moment) const;
  std::optional<int64_t> ToTimestamp(const DateTime& moment) const;

  const Type& type_;
  TimeZone zone_;
  std::optional<DatePattern> pattern_;
  std::optional<Epoch> epoch_;
};

}  // namespace lakepact::contract
