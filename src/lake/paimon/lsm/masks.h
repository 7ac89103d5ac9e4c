#pragma once

// A key table reads as its live files less their masked rows: those that a newer version of the key
// supersedes, and retractions. That holds for the deduplicate merge engine without deletion
// vectors.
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

/// Row positions by file name. No mask is empty.
using Masks = std::map<std::string, roaring::Roaring64Map>;

/// All masks of `live`, which holds every live file of the buckets that it touches.
Masks FindMasks(const paimon::Store& store, const paimon::TableSchema& schema,
                std::span<const paimon::ManifestEntry> live);

/// What joining `added` to the live files `kept` masks: all the masks of `added`, and the rows of
/// `kept` that a row of `added` supersedes. Some of the latter may have been masked before.
Masks FindNewMasks(const paimon::Store& store, const paimon::TableSchema& schema,
                   std::span<const paimon::ManifestEntry> kept,
                   std::span<const paimon::ManifestEntry> added);

/// All the masks of `files` alone, where `others` are the remaining live files. This suits the
/// output of a compaction, since it does not read a file whose rows are all older.
Masks FindMasksOf(const paimon::Store& store, const paimon::TableSchema& schema,
                  std::span<const paimon::ManifestEntry> files,
                  std::span<const paimon::ManifestEntry> others);

}  // namespace lakepact::lsm
