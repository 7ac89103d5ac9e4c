#pragma once

// What others still need of the history that a retention would let go.

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/upkeep/references.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A snapshot is due to expire, but stays because something still needs it.
inline constexpr Code kSnapshotHeld{"snapshot-held"};
}  // namespace lakepact::codes

namespace lakepact::upkeep {

/// A warning that the snapshots from `id` on stay.
Diagnostic DescribeHeld(int64_t id, std::string_view reason, std::string hint);

/// The needs of consumers, views and readers, as of its construction.
class Needs {
 public:
  /// `schema` must outlive it.
  Needs(const paimon::Store& store, const paimon::TableSchema& schema);

  /// Why the snapshot before `next` must stay, and so all later ones.
  std::optional<Diagnostic> FindObstacle(const paimon::Snapshot& next) const;

  /// Whether a reader needs this one snapshot, for which a tag is enough.
  bool IsHeld(int64_t snapshot_id) const;
  /// The data files that replays need, by `paimon::FirstName`.
  const std::set<std::string>& held_files() const { return held_files_; }

  /// Saves what is needed of `history`, which is about to expire but for its last snapshot. Throws
  /// Error with kNotFound if another expiry or a purge has come first.
  void Preserve(std::span<const Root> history) const;

  /// Warns of each reader that keeps history from expiry, and has not loaded for `millis`.
  void WarnOfAbandoned(int64_t millis, Diagnostics& findings) const;

 private:
  void KeepAsTag(const paimon::Snapshot& snapshot) const;

  paimon::Store store_;
  const paimon::TableSchema& schema_;
  std::optional<Consumer> consumer_;
  std::optional<int64_t> view_;
  std::vector<table::ReaderHold> holds_;
  std::set<std::string> held_files_;
};

}  // namespace lakepact::upkeep
