#pragma once

#include <cstdint>

namespace lakepact {

/// A bijection that spreads every input bit over the result. Run records hold sums of its
/// results, so it must not change.
constexpr uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0x9E37'79B9'7F4A'7C15;
  bits = (bits ^ (bits >> 29)) * 0xBF58'476D'1CE4'E5B9;
  return bits ^ (bits >> 32);
}

}  // namespace lakepact
