#pragma once

// The time and the bytes in a report.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "formats/input/input.h"
#include "run/pass/report.h"
#include "support/base/ids.h"

namespace lakepact::pipeline {

/// Sets the report's duration to the time since its start.
inline void StopClock(Report& report) {
  report.duration_ms = std::max<int64_t>(NowMillis() - report.started_ms, 0);
}

inline int64_t StoredSize(const std::vector<source::Input>& inputs) {
  int64_t bytes = 0;
  for (const source::Input& input : inputs) bytes += input.size;
  return bytes;
}

}  // namespace lakepact::pipeline
