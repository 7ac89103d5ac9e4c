#include "formats/input/fingerprint.h"

#define XXH_STATIC_LINKING_ONLY  // For a hash state on the stack.
#include <fmt/format.h>
#include <xxhash.h>
#include <algorithm>
#include <vector>

namespace lakepact::source {
namespace {

std::string ToHex(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string DigestFile(const InputFile& file) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::string buffer(std::min<int64_t>(file.size(), 256 << 10), '\0');
  for (int64_t offset = 0; offset < file.size(); offset += buffer.size()) {
    XXH3_128bits_update(&state, buffer.data(), file.ReadAt(offset, buffer));
  }
  return ToHex(XXH3_128bits_digest(&state));
}

std::string DigestText(std::string_view text) {
  return ToHex(XXH3_128bits(text.data(), text.size()));
}

std::string CombineDigests(std::vector<std::string> digests) {
  std::ranges::sort(digests);
  std::string all;
  for (const std::string& digest : digests) all += digest;
  return DigestText(all);
}

}  // namespace lakepact::source
