#include "schemas/paimon/options.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

std::optional<int64_t> ParseMillis(std::string_view text) {
  struct Unit {
    std::string_view names;
    int64_t millis;
  };
  constexpr auto kUnits = std::to_array<Unit>({{"|ms|milli|millis|millisecond|milliseconds", 1},
                                               {"s|sec|secs|second|seconds", 1000},
                                               {"m|min|minute|minutes", 60'000},
                                               {"h|hour|hours", 3'600'000},
                                               {"d|day|days", 86'400'000}});
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<int64_t> count = ParseInt64(text.substr(0, digits));
  const std::string name = AsciiLower(Trim(text.substr(digits)));
  for (const Unit& unit : kUnits) {
    if (!std::ranges::contains(Split(unit.names, '|'), name)) continue;
    if (count && *count <= std::numeric_limits<int64_t>::max() / unit.millis) {
      return *count * unit.millis;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> FindOption(const Options& options, std::string_view key) {
  const auto found = options.find(std::string(key));
  if (found == options.end()) return std::nullopt;
  return found->second;
}

void RejectOption(const Options& options, std::string_view key, std::string_view expected,
                  std::string hint) {
  throw Error(codes::kInvalidArgument,
              fmt::format("the table option {} is \"{}\", which is not {}", key,
                          FindOption(options, key).value_or(""), expected),
              std::move(hint));
}

bool BoolOption(const Options& options, std::string_view key, bool fallback) {
  if (!FindOption(options, key)) return fallback;
  return ChoiceOption(options, key, {"true", "false"}) == "true";
}

int IntOption(const Options& options, std::string_view key, int fallback, int min, int max) {
  const std::optional<std::string> text = FindOption(options, key);
  if (!text) return fallback;
  const std::optional<int64_t> value = ParseInt64(*text);
  if (!value || *value < min || *value > max) {
    RejectOption(options, key, fmt::format("a whole number from {} to {}", min, max));
  }
  return static_cast<int>(*value);
}

int64_t SizeOption(const Options& options, std::string_view key, int64_t fallback) {
  const std::optional<std::string> text = FindOption(options, key);
  if (!text) return fallback;
  // Java knows `mb` but not `MiB`, and would fail on the stored option.
  const bool binary_unit = AsciiLower(Trim(*text)).ends_with("ib");
  const std::optional<int64_t> value = ParseByteSize(*text);
  if (!value || *value <= 0 || binary_unit) {
    RejectOption(options, key, "a size", "write a whole number and a unit, such as 128 mb");
  }
  return *value;
}

int64_t DurationOption(const Options& options, std::string_view key, int64_t fallback) {
  const std::optional<std::string> text = FindOption(options, key);
  if (!text) return fallback;
  const std::optional<int64_t> value = ParseMillis(Trim(*text));
  if (!value) {
    RejectOption(options, key, "a duration", "write a whole number and one of ms, s, min, h and d");
  }
  return *value;
}

std::string ChoiceOption(const Options& options, std::string_view key,
                         std::initializer_list<std::string_view> choices) {
  const std::optional<std::string> text = FindOption(options, key);
  if (!text) return std::string(*choices.begin());
  std::string choice = AsciiLower(*text);
  if (!std::ranges::contains(choices, choice)) {
    RejectOption(options, key, "a supported value", SuggestOneOf(choice, choices));
  }
  return choice;
}

}  // namespace lakepact::paimon
