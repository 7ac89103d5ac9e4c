#pragma once

#include <cstdint>
#include <string_view>

namespace lakepact {

/// MurmurHash3, in its 32-bit x86 form.
uint32_t Murmur3(std::string_view bytes, uint32_t seed);

}  // namespace lakepact
