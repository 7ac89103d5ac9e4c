// An Avro container as a source: its schema as Arrow types, and its records as columns.

#include "fuzz/rows.h"

namespace lakepact::fuzz {

void Try(std::string_view input) { ReadRows("input.avro", input); }

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
