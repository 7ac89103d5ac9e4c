#pragma once

// Works out which rows a view hides.

#include <roaring/roaring64map.hh>
#include <span>
#include <vector>

#include "lake/views/iceberg/delete_files.h"
#include "lake/views/iceberg/source.h"

namespace lakepact::publish {

/// The positions of the rows of one live file that are superseded or retracted.
struct DeleteVector {
  paimon::ManifestEntry file;
  roaring::Roaring64Map rows;
  /// If true, the rows are added to those that were hidden before. Otherwise they replace those,
  /// and may be empty.
  bool joins = false;
};

/// The delete vectors that are not empty. `shown` are all the files that the view lists at
/// `commit`.
std::vector<DeleteVector> AllVectors(const Source& source, const paimon::Snapshot& commit,
                                     std::span<const paimon::ManifestEntry> shown);

/// The delete vectors that `commit` may have changed, where `before` are the view's up to it.
std::vector<DeleteVector> ChangedVectors(const Source& source, const paimon::Snapshot& commit,
                                         const FileChange& change, const DeleteFiles& before);

}  // namespace lakepact::publish
