#include "support/base/back_off.h"

#include <algorithm>
#include <cstdint>
#include <thread>

#include "support/base/ids.h"

namespace lakepact {

std::chrono::microseconds BackOff::Wait(int attempt) const {
  const std::chrono::microseconds wait = std::min(first * (1 << std::min(attempt, 20)), longest);
  const auto half = static_cast<uint64_t>(wait.count() / 2);
  return std::chrono::microseconds(half + RandomBits() % (half + 1));
}

void BackOff::Pause(int attempt) const { std::this_thread::sleep_for(Wait(attempt)); }

}  // namespace lakepact
