#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace lakepact::contract {

/// A pattern as a table of states. RE2 takes longer to start a match than this takes to finish a
/// short value: without it, the benchmark's append of 10 million orders takes 7% longer, and 11%
/// more CPU time. Thread-safe.
class AsciiAutomaton {
 public:
  /// `pattern` is one that RE2 has compiled. Gives nothing if it has flags or word boundaries, or
  /// needs a large table.
  static std::optional<AsciiAutomaton> Build(std::string_view pattern);

  /// The answer of `RE2::PartialMatch`. May give none for text that is empty, long or not ASCII.
  std::optional<bool> Matches(std::string_view text) const {
    if (text.empty() || text.size() > kLongestText) return std::nullopt;
    size_t row = start_;
    for (const char byte : text) row = next_[row + static_cast<uint8_t>(byte)];
    return answers_[row / kRowSize];
  }

 private:
  static constexpr size_t kRowSize = 256;
  // Beyond this, RE2 gains more by stopping early and by searching for prefixes.
  static constexpr size_t kLongestText = 128;

  size_t start_ = 0;
  /// A row for each state, which holds for each byte where the next state's row begins.
  std::vector<uint16_t> next_;
  /// For text that ends in each state.
  std::vector<std::optional<bool>> answers_;
};

}  // namespace lakepact::contract
