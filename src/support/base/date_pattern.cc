#include "support/base/date_pattern.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <span>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact {
namespace {

using Token = DatePattern::Token;

constexpr std::string_view kLetters = "yuYMLdDEHhmsSaXxZz";
constexpr std::array<std::string_view, 12> kMonths = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 2> kHalves = {"AM", "PM"};

[[noreturn]] void RefusePattern(std::string message) {
  throw Error(codes::kUnsupported, std::move(message),
              "write a DateTimeFormatter pattern such as yyyy-MM-dd HH:mm:ss, with other text in "
              "single quotes");
}

std::string TakeQuoted(std::string_view& pattern) {
  const size_t end = pattern.find('\'', 1);
  if (end == std::string_view::npos) RefusePattern("the date format has an unclosed quote");
  std::string text(end == 1 ? "'" : pattern.substr(1, end - 1));
  pattern.remove_prefix(end + 1);
  return text;
}

std::vector<Token> Tokenize(std::string_view& pattern, int depth) {
  if (depth > 8) RefusePattern("the date format nests too many optional sections");
  std::vector<Token> tokens;
  while (!pattern.empty()) {
    const char c = pattern.front();
    if (c == '\'') {
      tokens.push_back({.literal = TakeQuoted(pattern)});
    } else if (kLetters.contains(c)) {
      const size_t count = std::min(pattern.find_first_not_of(c), pattern.size());
      tokens.push_back({.letter = c, .count = static_cast<int>(count)});
      pattern.remove_prefix(count);
    } else {
      pattern.remove_prefix(1);
      if (c == ']' && depth > 0) break;
      // An unquoted T is a common slip, and has no other meaning.
      if (c != 'T' && (c | 32) >= 'a' && (c | 32) <= 'z') {
        RefusePattern(fmt::format("the date format has the letter {}, which is not supported", c));
      }
      tokens.push_back(c == '[' ? Token{.letter = c, .section = Tokenize(pattern, depth + 1)}
                                : Token{.literal = std::string(1, c)});
    }
  }
  return tokens;
}

std::vector<Token> TokenizeStrptime(std::string_view pattern) {
  struct Directive {
    char name;
    char letter;
    int count;
  };
  static constexpr Directive kDirectives[] = {
      {'Y', 'y', 4}, {'y', '%', 2}, {'m', 'M', 1}, {'b', 'M', 3}, {'B', 'M', 4}, {'d', 'd', 1},
      {'j', 'D', 1}, {'a', 'E', 3}, {'A', 'E', 4}, {'H', 'H', 1}, {'I', 'h', 1}, {'p', 'a', 1},
      {'M', 'm', 1}, {'S', 's', 1}, {'f', 'S', 1}, {'z', 'X', 1}, {'Z', 'z', 1}};
  static constexpr std::pair<char, std::string_view> kShorthands[] = {
      {'x', "%m/%d/%y"},
      {'D', "%m/%d/%y"},
      {'F', "%Y-%m-%d"},
      {'X', "%H:%M:%S"},
      {'T', "%H:%M:%S"},
      {'R', "%H:%M"},
      {'c', "%a %b %d %H:%M:%S %Y"}};
  std::vector<Token> tokens;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == ' ') {
      if (tokens.empty() || tokens.back().letter != ' ') tokens.push_back({.letter = ' '});
      continue;
    }
    const bool is_directive = pattern[at] == '%';
    if (is_directive) ++at;
    const char c = at < pattern.size() ? pattern[at] : ' ';
    const auto* directive = std::ranges::find(kDirectives, c, &Directive::name);
    const auto* shorthand =
        std::ranges::find(kShorthands, c, &std::pair<char, std::string_view>::first);
    if (!is_directive || c == '%') {
      tokens.push_back({.literal = std::string(1, c)});
    } else if (directive != std::end(kDirectives)) {
      tokens.push_back({.letter = directive->letter, .count = directive->count});
    } else if (shorthand != std::end(kShorthands)) {
      tokens.append_range(TokenizeStrptime(shorthand->second));
    } else {
      throw Error(codes::kUnsupported,
                  fmt::format("the date format has %{}, which is not supported", c),
                  "write a strptime pattern such as %Y-%m-%d %H:%M:%S");
    }
  }
  return tokens;
}

struct Parts {
  std::optional<int> year, month, day, day_of_year, hour, clock_hour, half, minute, second, offset;
  std::optional<int64_t> micros;
};

// The position of the name, from 1. Fewer than four letters ask for the short form.
std::optional<int> TakeName(std::string_view& text, std::span<const std::string_view> names,
                            int letters) {
  for (int i = 0; i < std::ssize(names); ++i) {
    const std::string_view name = letters < 4 ? names[i].substr(0, 3) : names[i];
    if (EqualsIgnoreAsciiCase(text.substr(0, name.size()), name)) {
      text.remove_prefix(name.size());
      return i + 1;
    }
  }
  return std::nullopt;
}

bool Match(const std::vector<Token>& tokens, std::string_view& text, Parts& parts);

bool MatchToken(const Token& token, std::string_view& text, Parts& parts) {
  const auto set = [](auto& part, auto value) { return (part = value).has_value(); };
  const auto number = [&](int most) { return TakeDigits(text, std::min(token.count, most), most); };
  switch (token.letter) {
    case 0:
      if (!text.starts_with(token.literal)) return false;
      text.remove_prefix(token.literal.size());
      return true;
    case '[': {
      auto [rest, tried] = std::pair(text, parts);
      if (Match(token.section, rest, tried)) std::tie(text, parts) = std::pair(rest, tried);
      return true;
    }
    case ' ': {
      const size_t spaces = std::min(text.find_first_not_of(" \t"), text.size());
      text.remove_prefix(spaces);
      return spaces > 0;
    }
    case '%':
      return set(parts.year, number(2).transform([](int y) { return y + (y < 69 ? 2000 : 1900); }));
    case 'y':
    case 'u':
    case 'Y':
      if (token.count != 2) return set(parts.year, TakeDigits(text, 4, 4));
      return set(parts.year, number(2).transform([](int year) { return 2000 + year; }));
    case 'M':
    case 'L':
      return set(parts.month, token.count < 3 ? number(2) : TakeName(text, kMonths, token.count));
    case 'd':
      return set(parts.day, number(2));
    case 'D':
      return set(parts.day_of_year, number(token.count == 2 ? 2 : 3));
    case 'E':
      return TakeName(text, kWeekdays, token.count).has_value();
    case 'H':
      return set(parts.hour, number(2));
    case 'h':
      return set(parts.clock_hour, number(2));
    case 'a':
      return set(parts.half, TakeName(text, kHalves, 4));
    case 'm':
      return set(parts.minute, number(2));
    case 's':
      return set(parts.second, number(2));
    case 'S':
      return set(parts.micros, TakeFraction(text));
    default:
      return set(parts.offset, TakeOffset(text));
  }
}

bool Match(const std::vector<Token>& tokens, std::string_view& text, Parts& parts) {
  return std::ranges::all_of(tokens,
                             [&](const Token& token) { return MatchToken(token, text, parts); });
}

std::optional<int32_t> ResolveDay(const Parts& parts) {
  if (!parts.year) return std::nullopt;
  // Beside a month, DD is a common slip for dd.
  if (parts.month || !parts.day_of_year) {
    return DayNumber(*parts.year, parts.month.value_or(1),
                     parts.day.value_or(parts.day_of_year.value_or(1)));
  }
  const int32_t day = *DayNumber(*parts.year, 1, 1) + *parts.day_of_year - 1;
  if (*parts.day_of_year < 1 || day > *DayNumber(*parts.year, 12, 31)) return std::nullopt;
  return day;
}

std::optional<int64_t> ResolveTime(const Parts& parts) {
  int hour = parts.hour.value_or(parts.clock_hour.value_or(0));
  if (parts.clock_hour && parts.half) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + 12 * (*parts.half - 1);
  }
  return TimeOfDay(hour, parts.minute.value_or(0), parts.second.value_or(0),
                   parts.micros.value_or(0));
}

}  // namespace

DatePattern::DatePattern(std::string_view pattern) : tokens_(Tokenize(pattern, 0)) {}

DatePattern DatePattern::FromStrptime(std::string_view pattern) {
  DatePattern result("");
  result.tokens_ = TokenizeStrptime(pattern);
  return result;
}

std::optional<DateTime> DatePattern::Parse(std::string_view text) const {
  Parts parts;
  if (!Match(tokens_, text, parts) || !text.empty()) return std::nullopt;
  DateTime result{.offset = parts.offset};
  if (parts.year || parts.month || parts.day) {
    result.day = ResolveDay(parts);
    if (!result.day) return std::nullopt;
  }
  if (parts.hour || parts.clock_hour || parts.minute) {
    result.time = ResolveTime(parts);
    if (!result.time) return std::nullopt;
  }
  return result;
}

}  // namespace lakepact
