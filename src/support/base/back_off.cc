#include "support/base/back_off.h"

#include <algorithm>
#include <cstdint>
#include <thread>

#include "support/base/ids.h"

namespace lakepact {

void BackOff::Pause(int attempt) const {
  const std::chrono::microseconds wait = std::min(first * (1 << std::min(attempt, 20)), longest);
  const auto half = static_cast<uint64_t>(wait.count() / 2);
  std::this_thread::sleep_for(std::chrono::microseconds(half + RandomBits() % (half + 1)));
}

}  // namespace lakepact
