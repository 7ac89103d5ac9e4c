#include "schemas/table/partitions.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/base/percent.h"

namespace lakepact {

bool Matches(const PartitionPattern& pattern, std::span<const Datum> partition) {
  return std::ranges::equal(pattern, partition, [](const auto& wanted, const Datum& value) {
    return !wanted || *wanted == value;
  });
}

std::string EscapePathName(std::string_view text) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\{}[]^\x7f";
  return PercentEncode(
      text, [&](char c) { return static_cast<unsigned char>(c) < 0x20 || kEscaped.contains(c); });
}

}  // namespace lakepact
