#pragma once

// The part of `table mask` that concerns a table's quarantines.

#include <cstdint>
#include <string>
#include <vector>

#include "front/tables/past_masks.h"
#include "front/tables/quarantines.h"

namespace lakepact::app {

struct MaskedQuarantine {
  /// A table's name, or a path.
  std::string name;
  bool changed = false;
};

/// Notes in `masking` what the quarantines of files look like, by which a repeated masking knows
/// those that it has yet to replace.
void NoteQuarantineFiles(FileSystem& fs, const Quarantines& quarantines,
                         paimon::TableSchema& masking);

/// Waits for each run that is about to write the first bad rows of a quarantine of files.
void AwaitNewQuarantineFiles(const paimon::Store& table);

enum class MaskAttempt { kDryRun, kFirst, kRepeated };

/// Applies the table's `masking`, as `PlanMasking` gives it, to each quarantine.
std::vector<MaskedQuarantine> MaskQuarantines(FileSystem& fs, const Quarantines& quarantines,
                                              const paimon::TableSchema& masking,
                                              const PastMasks& past, MaskAttempt attempt);

}  // namespace lakepact::app
