#include "support/base/database_dates.h"

#include <fmt/format.h>
#include <string>

#include "support/base/prefix.h"

namespace lakepact {
namespace {

constexpr int kLastYear = 290'000;
// The calendar repeats after this many years and days.
constexpr int kYearsPerEra = 400;
constexpr int kDaysPerEra = 146'097;

// Removes the `:32` from a text that ends like `+00:19:32`, and gives it as seconds east of UTC.
int TakeOffsetSeconds(std::string_view& text) {
  constexpr size_t kOffsetSize = 9;
  if (text.size() <= kOffsetSize) return 0;
  const std::string_view offset = text.substr(text.size() - kOffsetSize);
  if ((offset[0] != '+' && offset[0] != '-') || offset[3] != ':' || offset[6] != ':') return 0;
  std::string_view digits = offset.substr(7);
  const std::optional<int> seconds = TakeDigits(digits, 2, 2);
  if (!seconds || *seconds > 59) return 0;
  text.remove_suffix(3);
  return offset[0] == '-' ? -*seconds : *seconds;
}

bool TakeBeforeChrist(std::string& text) {
  constexpr std::string_view kDuckDb = " (BC)";
  constexpr std::string_view kPostgres = " BC";
  if (const size_t space = text.find(' ');
      space != std::string::npos && std::string_view(text).substr(space).starts_with(kDuckDb)) {
    text.erase(space, kDuckDb.size());
    return true;
  }
  if (!text.ends_with(kPostgres)) return false;
  text.resize(text.size() - kPostgres.size());
  return true;
}

std::optional<DateTime> ParseWithOffsetSeconds(std::string_view text) {
  const int seconds = TakeOffsetSeconds(text);
  std::optional<DateTime> moment = ParseIsoDateTime(text);
  if (moment && moment->offset) *moment->offset += seconds;
  return moment;
}

// Reads the date in a year of four digits that has the same calendar, and moves it back.
std::optional<DateTime> ParseInAnyYear(std::string_view text) {
  const bool negative = TakePrefix(text, '-');
  const bool has_sign = negative || TakePrefix(text, '+');
  const std::optional<int> number = TakeDigits(text, 4, 6);
  if (!number || *number > kLastYear || !text.starts_with('-')) return std::nullopt;

  std::string rest(text);
  const bool before_christ = TakeBeforeChrist(rest);
  if (before_christ ? has_sign || *number == 0 : !has_sign) return std::nullopt;
  // The year 1 BC is the year 0.
  const int year = before_christ ? 1 - *number : negative ? -*number : *number;
  std::optional<DateTime> moment =
      ParseWithOffsetSeconds(fmt::format("{:04}{}", FloorModulo(year, kYearsPerEra), rest));
  if (moment && moment->day) {
    *moment->day += static_cast<int32_t>(FloorDivide(year, kYearsPerEra) * kDaysPerEra);
  }
  return moment;
}

}  // namespace

std::optional<DateTime> ParseDatabaseDateTime(std::string_view text) {
  if (std::optional<DateTime> moment = ParseWithOffsetSeconds(text)) return moment;
  return ParseInAnyYear(text);
}

}  // namespace lakepact
