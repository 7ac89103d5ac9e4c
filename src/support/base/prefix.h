#pragma once

#include <string_view>

namespace lakepact {

/// Removes `prefix` from the start of `text`, if it is there.
constexpr bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool TakePrefix(std::string_view& text, char prefix) {
  return TakePrefix(text, {&prefix, 1});
}

}  // namespace lakepact
