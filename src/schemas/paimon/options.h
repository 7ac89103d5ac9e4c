#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact::paimon {

/// A table's options, as its schema file stores them.
using Options = std::map<std::string, std::string>;

std::optional<std::string> FindOption(const Options& options, std::string_view key);

/// Throws Error with kInvalidArgument: the value of `key` is not `expected`, such as "a size".
[[noreturn]] void RejectOption(const Options& options, std::string_view key,
                               std::string_view expected, std::string hint = {});

// Each of these returns `fallback` for an absent key, and rejects a value of the wrong form.

bool BoolOption(const Options& options, std::string_view key, bool fallback);
int IntOption(const Options& options, std::string_view key, int fallback, int min = 0,
              int max = 2147483647);
/// Positive, in bytes, from a value such as `128 mb`.
int64_t SizeOption(const Options& options, std::string_view key, int64_t fallback);
/// In milliseconds, from a value such as `30 s` or `1h`.
int64_t DurationOption(const Options& options, std::string_view key, int64_t fallback);
/// One of the lower-case `choices`, matched in any case. The first is the fallback.
std::string ChoiceOption(const Options& options, std::string_view key,
                         std::initializer_list<std::string_view> choices);

}  // namespace lakepact::paimon
