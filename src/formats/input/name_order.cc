#include "formats/input/name_order.h"

#include <algorithm>
#include <compare>
#include <tuple>

#include "support/base/text.h"

namespace lakepact::source {
namespace {

// Removes the digits that `text` starts with, and returns them without leading zeros.
std::string_view TakeNumber(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

// A name ends at its slash, so it comes before every longer name that starts with it.
int TakeRank(std::string_view& text) {
  const char c = text.front();
  text.remove_prefix(1);
  return c == '/' ? -1 : static_cast<unsigned char>(c);
}

std::strong_ordering Compare(std::string_view a, std::string_view b) {
  std::strong_ordering order = std::strong_ordering::equal;
  while (std::is_eq(order) && !a.empty() && !b.empty()) {
    if (IsDigit(a.front()) && IsDigit(b.front())) {
      const std::string_view left = TakeNumber(a);
      const std::string_view right = TakeNumber(b);
      order = std::tuple(left.size(), left) <=> std::tuple(right.size(), right);
    } else {
      order = TakeRank(a) <=> TakeRank(b);
    }
  }
  return std::is_eq(order) ? a.size() <=> b.size() : order;
}

}  // namespace

bool IsNamedBefore(std::string_view a, std::string_view b) {
  const std::strong_ordering order = Compare(a, b);
  return std::is_eq(order) ? a < b : std::is_lt(order);
}

}  // namespace lakepact::source
