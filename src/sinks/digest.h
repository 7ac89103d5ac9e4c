#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <array>
#include <string>
#include <string_view>

namespace lakepact::sink {

inline std::string Sha256Hex(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace lakepact::sink
