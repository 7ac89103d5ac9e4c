#include "support/base/murmur3.h"

#include <bit>
#include <cstring>

namespace lakepact {

uint32_t Murmur3(std::string_view bytes, uint32_t seed) {
  uint32_t hash = seed;
  const auto mix_in = [&](uint32_t word) { hash ^= std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593; };
  size_t at = 0;
  for (uint32_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    mix_in(word);
    hash = std::rotl(hash, 13) * 5 + 0xe6546b64;
  }
  if (at < bytes.size()) {
    uint32_t tail = 0;
    std::memcpy(&tail, &bytes[at], bytes.size() - at);
    mix_in(tail);
  }
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

}  // namespace lakepact
