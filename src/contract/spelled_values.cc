#include "contract/spelled_values.h"

#include <fmt/format.h>

#include "lakepact/diagnostic.h"
#include "support/base/calendar.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kMinusSign = "\u2212";

bool IsLetter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

// Cuts `text` down to its digits and what lies between them, and returns the sign.
std::optional<std::string> StripUnits(std::string_view& text, std::string_view point) {
  std::string_view before = text.substr(0, text.find_first_of(kDigits));
  const std::string_view after = Trim(text.substr(text.find_last_of(kDigits) + 1));
  const std::string_view digits = text.substr(0, text.find_last_of(kDigits) + 1);
  if (before.ends_with(point)) {
    before.remove_suffix(point.size());
    // "Rs.5" may be five, or a half.
    if (!before.empty() && IsLetter(before.back())) return std::nullopt;
  }
  // Ledgers write a negative amount as "(5)" or "5-"; "5,-" is a round one.
  if (before.contains('(') || after.starts_with('-') || after.starts_with(kMinusSign)) {
    return std::nullopt;
  }
  text = digits.substr(before.size());
  return before.contains('-') || before.contains(kMinusSign) ? "-" : "";
}

}  // namespace

const std::vector<std::string>& DefaultBooleanWords(bool value) {
  static const std::vector<std::string> yes = {"true", "True", "TRUE", "1"};
  static const std::vector<std::string> no = {"false", "False", "FALSE", "0"};
  return value ? yes : no;
}

std::optional<std::string> PlainNumber(std::string_view text, const FieldSpelling& spelling) {
  text = Trim(text);
  // NaN and INF.
  if (text.find_first_of(kDigits) == std::string_view::npos) return std::string(text);
  const std::string& point = spelling.decimal_char;
  const std::string& group = spelling.group_char;
  std::optional<std::string> plain = spelling.bare_number ? "" : StripUnits(text, point);
  bool in_fraction = false;
  while (plain && !text.empty()) {
    if (!point.empty() && text.starts_with(point)) {
      *plain += '.';
      in_fraction = true;
      text.remove_prefix(point.size());
    } else if (!group.empty() && !in_fraction && text.starts_with(group)) {
      text.remove_prefix(group.size());
    } else if (text.front() == '.') {
      return std::nullopt;
    } else {
      *plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

DatePattern ReadDateFormat(std::string_view format) {
  if (format.contains('%')) return DatePattern::FromStrptime(format);
  // In dd/mm/yyyy, mm is the minute.
  if (!format.contains('d') || format.find_first_of("ML") == std::string_view::npos ||
      format.find_first_of("yu") == std::string_view::npos) {
    throw Error(codes::kUnsupported,
                fmt::format("the date format \"{}\" lacks the day, the month or the year", format),
                "write them as d, M and yyyy, as in d/M/yyyy");
  }
  return DatePattern(format);
}

bool IsYearMonth(std::string_view text) {
  if (!TakeDigits(text, 4, 4) || !text.starts_with('-')) return false;
  text.remove_prefix(1);
  const int month = TakeDigits(text, 2, 2).value_or(0);
  return text.empty() && month >= 1 && month <= 12;
}

}  // namespace lakepact::contract
