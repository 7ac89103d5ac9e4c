#pragma once

// The history of one member of a dimension is a function of its sightings: in the order of their
// dates, each that differs from the version in force opens the next.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sinks/history/version_layout.h"
#include "sinks/merge/cells.h"

namespace lakepact::sink {

/// What a row says of a member at one time.
struct Sighting {
  Cells cells;
  /// As the start column holds it.
  Moment seen;
  /// As the row gave it, which may be finer.
  int64_t exact = 0;
  /// The columns that its input lacked. They have the values of the version before.
  std::vector<int> lacks;
  /// Otherwise no row can come before it, so it need not be remembered.
  bool dated = true;

  /// The row that the target holds for it.
  std::optional<int32_t> stored;
  bool was_version = false;

  bool is_version = false;
  /// The tracked columns in which it differs from the version before, if that was looked at anew.
  std::string differences;
  /// Its values may be other than those stored.
  bool changed = false;
};

class Timeline {
 public:
  /// `rows` are those that the cells name. Both must outlive it.
  Timeline(const VersionLayout& layout, const arrow::RecordBatch& rows)
      : layout_(layout), rows_(rows) {}

  /// By `Sighting::seen`, which no two share.
  std::vector<Sighting>& sightings() { return sightings_; }

  Sighting* Find(int64_t micros);
  /// The last version that was seen at or before this time, if any.
  const Sighting* InForce(int64_t micros) const;

  void Insert(Sighting sighting);
  /// Adds an incoming one, or corrects the one that has its date.
  void Put(Sighting sighting);

  /// Decides which sightings are versions. Only a new or changed one, and those that follow it,
  /// are looked at, so a contract that tracks other columns leaves the past as it is.
  void Resolve();

  /// The names of the tracked columns in which two rows differ.
  std::string Differences(const Cells& a, const Cells& b) const;
  bool SameInput(const Cells& a, const Cells& b) const;

 private:
  const VersionLayout& layout_;
  const arrow::RecordBatch& rows_;
  std::vector<Sighting> sightings_;
};

}  // namespace lakepact::sink
