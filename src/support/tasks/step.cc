#include "support/tasks/step.h"

#include <algorithm>
#include <numeric>

namespace lakepact::distributed {
namespace {

constexpr int64_t kMinSplitSize = int64_t{4} << 20;
constexpr int64_t kMaxSplitSize = int64_t{128} << 20;

int64_t DivideUp(int64_t count, int64_t divisor) { return (count + divisor - 1) / divisor; }

}  // namespace

// The size makes the number of tasks a multiple of the slots, so that no slot is idle during the
// last round.
int64_t ChooseSplitSize(int64_t total, const Settings& settings) {
  if (settings.split_size > 0) return settings.split_size;
  const int64_t slots = std::max(settings.parallelism, 1);
  const int64_t rounds = std::max<int64_t>(DivideUp(total, kMaxSplitSize * slots), 1);
  return std::max(DivideUp(total, rounds * slots), kMinSplitSize);
}

std::vector<std::vector<size_t>> Pack(std::span<const int64_t> bytes, int64_t size) {
  std::vector<std::vector<size_t>> groups;
  int64_t room = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (room <= 0) {
      groups.emplace_back();
      room = size;
    }
    groups.back().push_back(i);
    room -= bytes[i];
  }
  return groups;
}

std::vector<std::vector<size_t>> Pack(std::span<const int64_t> bytes, const Settings& settings) {
  return Pack(bytes, ChooseSplitSize(std::reduce(bytes.begin(), bytes.end()), settings));
}

}  // namespace lakepact::distributed
