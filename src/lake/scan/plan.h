#pragma once

// Which files make up a Paimon table's rows, and which of their rows do not count.

#include <memory>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/data/vectors.h"

namespace lakepact::scan {

class BucketDeleteVectors;

struct PlannedFile {
  paimon::ManifestEntry entry;
  std::optional<paimon::VectorLocation> vector;
  /// Null unless the keys of its bucket have to be merged.
  std::shared_ptr<BucketDeleteVectors> superseded;
};

/// Throws Error with kUnsupported, naming the feature, for a table that would be misread.
void CheckReadable(const paimon::TableSchema& schema);

/// The files that may hold rows which pass `filter`: an append table's as they were committed, and
/// a key table's bucket by bucket.
std::vector<PlannedFile> PlanFiles(const paimon::DataFiles& files, const paimon::Snapshot& snapshot,
                                   const Predicate& filter);

/// The rows of `file` that do not count; null if there are none. Call it once for each file, since
/// the plan lets go of the delete vector. Thread-safe.
std::shared_ptr<const datafile::RowPositions> TakeDeleteVector(const paimon::DataFiles& files,
                                                               const PlannedFile& file);

}  // namespace lakepact::scan
