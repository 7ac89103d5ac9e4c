#pragma once

namespace lakepact {

/// A row's position is its input's index, shifted by this, plus its number in that input.
inline constexpr int kRowBits = 40;

}  // namespace lakepact
