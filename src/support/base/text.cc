#include "support/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>
#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace lakepact {
namespace {

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
char Upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

// Edits to turn `a` into `b`, ignoring case; swapping two neighbours counts as one.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = Lower(a[i - 1]) == Lower(b[j - 1]) ? 0 : 1;
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

// Besides the control characters, this counts those that reorder or break a line, and the two that
// XML forbids.
bool IsControl(utf8proc_int32_t point) {
  return point < 0x20 || (point >= 0x7F && point < 0xA0) || (point >= 0x2028 && point <= 0x202E) ||
         (point >= 0x2066 && point <= 0x2069) || point == 0xFFFE || point == 0xFFFF;
}

std::string Escape(std::string_view text, bool controls) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &point);
    if (size < 0 || (controls && IsControl(point))) {
      result += fmt::format("\\x{:02X}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    } else {
      result += text.substr(0, size);
      text.remove_prefix(size);
    }
  }
  return result;
}

}  // namespace

std::string AsciiLower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), Lower);
  return result;
}

std::string AsciiUpper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), Upper);
  return result;
}

bool EqualsIgnoreAsciiCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, Lower, Lower);
}

std::string_view Trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  pieces.reserve(std::ranges::count(text, separator) + 1);
  while (true) {
    const size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

bool IsAmong(std::string_view word, std::string_view words) {
  if (word.contains(' ')) return false;
  for (size_t at = 0; (at = words.find(word, at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::optional<int64_t> ParseInt64(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<int64_t> ParseByteSize(std::string_view text) {
  text = Trim(text);
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<int64_t> count = ParseInt64(text.substr(0, digits));
  const std::string unit = AsciiLower(Trim(text.substr(digits)));
  if (!count) return std::nullopt;
  if (unit.empty() || unit == "b" || unit == "bytes") return count;
  int shift = 0;
  for (const std::string_view name : {"kibibytes", "mebibytes", "gibibytes", "tebibytes"}) {
    shift += 10;
    const std::string_view suffix = std::string_view(unit).substr(1);
    if (unit == name ||
        (unit[0] == name[0] && (suffix.empty() || suffix == "b" || suffix == "ib"))) {
      return *count <= INT64_MAX >> shift ? std::optional(*count << shift) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::string SuggestClosest(std::string_view word, std::span<const std::string_view> candidates) {
  size_t best = std::clamp<size_t>(word.size() / 3, 1, 3) + 1;
  std::string_view closest;
  for (const std::string_view candidate : candidates) {
    const size_t gap =
        std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size());
    if (gap >= best) continue;
    if (const size_t distance = EditDistance(word, candidate); distance < best) {
      best = distance;
      closest = candidate;
    }
  }
  return closest.empty() ? "" : fmt::format("did you mean \"{}\"?", closest);
}

std::string SuggestOneOf(std::string_view word, std::span<const std::string_view> candidates) {
  std::string closest = SuggestClosest(word, candidates);
  if (!closest.empty()) return closest;
  return fmt::format("use one of: {}", fmt::join(candidates, ", "));
}

std::string Printable(std::string_view text) { return Escape(text, /*controls=*/true); }

std::string EscapeInvalidUtf8(std::string_view text) { return Escape(text, /*controls=*/false); }

}  // namespace lakepact
