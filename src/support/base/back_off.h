#pragma once

#include <chrono>

namespace lakepact {

/// How long to wait before trying again. The wait doubles from `first` until it reaches `longest`.
struct BackOff {
  std::chrono::milliseconds first;
  std::chrono::milliseconds longest;

  /// A random time between half the wait and all of it, so that racing writers fall out of step.
  /// `attempt` counts from 0.
  std::chrono::microseconds Wait(int attempt) const;
  /// Sleeps that long.
  void Pause(int attempt) const;
};

}  // namespace lakepact
