#pragma once

#include <cstdint>

namespace lakepact::source {

/// Records of one input that can be read without those before them.
struct Part {
  /// An index into `Source::inputs()`.
  int input = 0;
  /// Groups of rows of a typed file, or bytes of a text file. Both are 0 for all of the input.
  int64_t begin = 0;
  int64_t end = 0;
  int64_t first_row = 1;
  /// About how much is stored for it.
  int64_t bytes = 0;

  bool is_whole() const { return end == 0; }
};

}  // namespace lakepact::source
