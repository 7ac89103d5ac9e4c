#include "support/base/ids.h"

#include <unistd.h>

#include <fmt/format.h>
#include <ctime>

#include "lakepact/diagnostic.h"

namespace lakepact {

uint64_t RandomBits() {
  uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) != 0) {
    throw Error(codes::kInternal, "the system has no source of random numbers");
  }
  return bits;
}

std::string NewUuid() {
  const uint64_t high = (RandomBits() & ~uint64_t{0xF000}) | 0x4000;
  const uint64_t low = (RandomBits() >> 2) | (uint64_t{1} << 63);
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xFFFF,
                     high & 0xFFFF, low >> 48, low & 0xFFFF'FFFF'FFFF);
}

int64_t NowMillis() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

}  // namespace lakepact
