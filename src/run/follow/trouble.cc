#include "run/follow/trouble.h"

#include <chrono>

#include "lake/write/commit.h"
#include "support/base/back_off.h"

namespace lakepact::app {
namespace {

constexpr BackOff kOutageBackOff = {std::chrono::milliseconds(100), std::chrono::seconds(30)};
constexpr int kMostDoubts = 4;
constexpr int64_t kQuietMillis = 2000;

// After a commit whose outcome is unknown, the next run looks at the table.
bool PassesInTime(const Diagnostic& failure) {
  return !failure.is_lasting && (failure.code == codes::kIo || failure.code == codes::kConflict ||
                                 failure.code == codes::kCommitUnknown);
}

// A file may have been moved, or not yet been given its permissions, or another writer may have
// replaced it while it was read.
bool MayBeRace(const Diagnostic& failure) {
  return failure.code == codes::kIo || failure.code == codes::kNotFound ||
         failure.code == codes::kCorrupt || failure.code == codes::kRunIdReused;
}

}  // namespace

std::optional<int64_t> Trouble::Note(const Diagnostic& failure, bool is_of_glance, int64_t began) {
  if (failures_ == 0) since_ = began;
  misses_file_ = failure.code == codes::kNotFound;
  // A source that was there may be back, as after its disk is mounted again.
  if (PassesInTime(failure) || (is_of_glance && misses_file_)) {
    doubts_ = 0;
  } else if (!MayBeRace(failure) || ++doubts_ > kMostDoubts) {
    return std::nullopt;
  }
  ++failures_;
  return OutagePause((doubts_ > 0 ? doubts_ : failures_) - 1);
}

void Trouble::ExcuseMissingFile() {
  if (misses_file_) doubts_ = 0;
}

bool Trouble::is_worth_telling(int64_t now) const {
  return failures_ > 0 && doubts_ == 0 && now - since_ >= kQuietMillis;
}

int64_t OutagePause(int attempt) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(kOutageBackOff.Wait(attempt))
      .count();
}

}  // namespace lakepact::app
