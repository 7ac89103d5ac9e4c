#pragma once

#include <span>
#include <vector>

#include "lake/paimon/lsm/masks.h"
#include "lake/paimon/lsm/rewrite.h"

namespace lakepact::lsm {

/// Also a base of a `FileSystem` whose process is to read no row. Finding masks and compacting then
/// leave the data files to it, and it has other processes read them. Thread-safe.
class Delegate {
 public:
  /// Null if this process reads the table's files itself.
  static Delegate* Of(const paimon::Store& store) { return dynamic_cast<Delegate*>(&store.fs()); }

  virtual ~Delegate() = default;

  /// As `FindNewMasks`, or with `only_added` as `FindMasksOf(added, kept)`.
  virtual Masks FindMasks(const paimon::Store& store, const paimon::TableSchema& schema,
                          std::span<const paimon::ManifestEntry> kept,
                          std::span<const paimon::ManifestEntry> added, bool only_added) = 0;

  /// `RewriteFiles` for each of `rewrites`, which have no `keep`.
  virtual std::vector<std::vector<paimon::ManifestEntry>> RewriteAll(
      const paimon::DataFiles& data, std::span<const Rewrite> rewrites) = 0;
};

}  // namespace lakepact::lsm
