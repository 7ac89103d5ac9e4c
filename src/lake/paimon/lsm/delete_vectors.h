#pragma once

// A key table reads as its live files less the retractions, and less the rows that a newer version
// of their key supersedes. That holds for the deduplicate merge engine, in a table that does not
// store Paimon's own deletion vectors.
//
// These functions read only the columns of the key, the version and the kind, on all cores and in
// bounded memory. The files may be of any buckets and of older schemas than `schema`. They throw as
// reading a data file does.

#include <map>
#include <roaring/roaring64map.hh>
#include <span>
#include <string>

#include "lake/paimon/manifest.h"
#include "lake/paimon/store.h"

namespace lakepact::lsm {

/// Row positions by file name. No delete vector is empty.
using DeleteVectors = std::map<std::string, roaring::Roaring64Map>;

/// All delete vectors of `live`, which holds every live file of the buckets that it touches.
DeleteVectors FindDeleteVectors(const paimon::Store& store, const paimon::TableSchema& schema,
                                std::span<const paimon::ManifestEntry> live);

/// What joining `added` to the live files `kept` supersedes: all the delete vectors of `added`, and
/// the rows of `kept` that a row of `added` supersedes. Some of the latter may have been superseded
/// before.
DeleteVectors FindNewDeleteVectors(const paimon::Store& store, const paimon::TableSchema& schema,
                                   std::span<const paimon::ManifestEntry> kept,
                                   std::span<const paimon::ManifestEntry> added);

/// All the delete vectors of `files` alone, where `others` are the remaining live files. This suits
/// the output of a compaction, since it does not read a file whose rows are all older.
DeleteVectors FindDeleteVectorsOf(const paimon::Store& store, const paimon::TableSchema& schema,
                                  std::span<const paimon::ManifestEntry> files,
                                  std::span<const paimon::ManifestEntry> others);

}  // namespace lakepact::lsm
