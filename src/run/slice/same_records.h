#pragma once

// A replay finds rows by their numbers, so each number must still lead to the record that was
// quarantined.

#include <string>
#include <vector>

#include "run/slice/read_settings.h"

namespace lakepact::app {

struct ReplayedFiles {
  /// It has the flags that the replay reads by.
  const InputChoice& choice;
  const source::Source& source;
  const DueRows& due;
  const QuarantiningRuns& runs;
  const std::vector<std::string>& quarantine_columns;
};

/// Adds an error unless each due row is the record that its run quarantined. It reads no row of a
/// file whose numbering is the one that the run recorded.
void RequireSameRecords(SliceContext& context, const ReplayedFiles& files);

}  // namespace lakepact::app
