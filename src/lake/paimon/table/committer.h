#pragma once

#include <memory>

#include "lake/paimon/table/binding.h"
#include "lake/write/writer.h"

namespace lakepact::table {

/// Commits the files of any number of writers as one snapshot, and then compacts. If the table is
/// never created, destroying the committer removes its folders. Throws Error with kInvalidArgument
/// for a partition or an ordering column that the table lacks.
std::unique_ptr<Committer> NewPaimonCommitter(std::shared_ptr<const Binding> binding,
                                              const WriteOptions& options, int max_lanes);

}  // namespace lakepact::table
