#include "support/base/ascii.h"

#include <algorithm>
#include <cstdint>

namespace lakepact {

bool IsAscii(std::string_view text) {
  uint64_t bits = 0;
  for (; text.size() >= sizeof bits; text.remove_prefix(sizeof bits)) {
    uint64_t word = 0;
    std::copy_n(text.begin(), sizeof word, reinterpret_cast<char*>(&word));
    bits |= word;
  }
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return (bits & 0x8080'8080'8080'8080) == 0;
}

}  // namespace lakepact
