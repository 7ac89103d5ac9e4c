#pragma once

// Masks values throughout a table's history. Each data file gets a masked copy with the same rows
// in the same places, and each snapshot and tag is replaced by one that names the copies. Every
// snapshot is whole at every moment, so readers go on, while the schema keeps writers out.

#include <cstdint>
#include <string>

#include "lake/paimon/store.h"
#include "lake/paimon/upkeep/masked_files.h"

namespace lakepact::upkeep {

struct Rewritten {
  int64_t files = 0;
  /// Of those files, superseded rows and tombstones included.
  int64_t rows = 0;
  int64_t snapshots = 0;
  int64_t tags = 0;
  /// Files that no snapshot or tag named to begin with. Only a survey counts them.
  int64_t orphans = 0;

  bool any() const { return files > 0 || snapshots > 0 || tags > 0 || orphans > 0; }
};

/// What `MaskHistory` would do. It changes nothing, and fails where that would.
Rewritten SurveyHistory(const paimon::Store& store, const paimon::TableSchema& masking,
                        const PlanEdit& plan);

/// `masking` is the table's newest schema, with the options of lake/paimon/masking.h and whatever
/// else is to change. It is stored as the next schema once the copies are written, so a failure
/// before that leaves the table as it was. On return no other file of the table or its view is
/// left. After an interruption, call it again for the same job. Throws Error with kConflict if
/// another schema is stored meanwhile, and with kCatalogBehind. `store` has an absolute root.
Rewritten MaskHistory(const paimon::Store& store, const paimon::TableSchema& masking,
                      const PlanEdit& plan);

/// Lets writers in again, if the table's unfinished masking is `job`.
void FinishMasking(const paimon::Store& store, const std::string& job);

}  // namespace lakepact::upkeep
