#pragma once

// Which delivery first brought the rows of an append table's file. A replay commits its rows late,
// and a partitioned table divides a delivery, so the order of the files does not tell.

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "lakepact/file_system.h"

namespace lakepact::source {

/// One input of one commit.
struct Delivery {
  int64_t commit = 0;
  int64_t input = 0;

  auto operator<=>(const Delivery&) const = default;
};

struct DeliveryPlace {
  /// They differ for the replayed rows of a file that grew, which came with any of its parts.
  Delivery earliest;
  Delivery latest;
  /// The delivery that stored the rows, and their folder. Rows that share both are in order.
  Delivery stored_by;
  std::string folder;

  bool is_replayed() const { return latest != stored_by; }
  /// Nothing tells whether a row of one is newer than a row of the other.
  bool Rivals(const DeliveryPlace& other) const {
    return earliest <= other.latest && other.earliest <= latest &&
           (stored_by != other.stored_by || folder != other.folder);
  }
};

using DeliveryPlaces = std::map<std::string, DeliveryPlace>;

/// By the locations of inputs that were read from the table at `root`, but for those that its
/// history does not know. Empty for a key table, and if the order of the files says it all.
DeliveryPlaces FindDeliveryPlaces(FileSystem& fs, const std::string& root,
                                  const std::set<std::string>& locations);

}  // namespace lakepact::source
