#pragma once

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/lsm/delete_vectors.h"
#include "lake/paimon/lsm/key_range.h"

namespace lakepact::lsm {

/// The rows that lose to another version of their key, where at least one of the two lies in
/// `probes`. All files are of one bucket, and `probes` ascend by their first key.
///
/// The keys of `probes` are merged and held in memory a stretch at a time, so they should be the
/// smaller side. The row groups of `targets` that a stretch can reach are searched for its keys on
/// `workers` threads.
DeleteVectors FindSuperseded(const paimon::DataFiles& data, const Layout& layout,
                             const KeyedFiles& probes, const KeyedFiles& targets, int workers);

}  // namespace lakepact::lsm
