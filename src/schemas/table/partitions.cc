#include "schemas/table/partitions.h"

#include <fmt/format.h>
#include <algorithm>

namespace lakepact {

bool Matches(const PartitionPattern& pattern, std::span<const Datum> partition) {
  return std::ranges::equal(pattern, partition, [](const auto& wanted, const Datum& value) {
    return !wanted || *wanted == value;
  });
}

std::string EscapePathName(std::string_view text) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\{}[]^\x7f";
  std::string name;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20 || kEscaped.contains(c)) {
      name += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      name += c;
    }
  }
  return name;
}

}  // namespace lakepact
