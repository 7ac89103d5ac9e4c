// A zip or tar archive, which may be compressed: the choice of its members, and their rows.

#include "fuzz/rows.h"

namespace lakepact::fuzz {

void Try(std::string_view input) { ReadRows("input.zip", input, {.member = "*"}); }

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
