#pragma once

#include <cstdint>
#include <optional>

#include "lakepact/diagnostic.h"

namespace lakepact::app {

/// The failures of a follower since its last step without one. Times are in milliseconds.
class Trouble {
 public:
  /// How long to wait before trying again after a step that began at `began`, or nullopt if waiting
  /// cannot mend the failure. `is_of_glance` says that the source could not even be looked at.
  std::optional<int64_t> Note(const Diagnostic& failure, bool is_of_glance, int64_t began);

  /// A file has gone from the source, which explains a run that missed one.
  void ExcuseMissingFile();

  /// A lost race is settled within moments, and is not worth a word. This has lasted longer.
  bool is_worth_telling(int64_t now) const;

 private:
  int failures_ = 0;
  /// The failures in a row that would be final, unless a race caused them.
  int doubts_ = 0;
  bool misses_file_ = false;
  int64_t since_ = 0;
};

/// The wait after so many tries at a store or a catalog that is down. They count from 0.
int64_t OutagePause(int attempt);

}  // namespace lakepact::app
