#pragma once

// A replay leaves out a row if an overwrite has replaced its partition since the row was first
// loaded.

#include <cstdint>
#include <map>
#include <roaring/roaring64map.hh>
#include <string>
#include <utility>
#include <vector>

#include "run/slice/context.h"
#include "run/slice/quarantined.h"

namespace lakepact::app {

/// Which run first loaded each quarantined row. Replays do not count, since they only repeat rows.
class RowOrigins {
 public:
  /// A run that takes part of a file, since it has grown or a partition is rebuilt, quarantines
  /// part of its bad rows. This gathers all of them under the last run that lists the file.
  RowOrigins(const source::Checkpoint& checkpoint, Quarantined& quarantined);

  /// Tells the load of `source` to leave out the rows that overwrites have superseded.
  void PlanReplay(SliceContext& context, const source::Source& source) &&;

 private:
  /// Snapshots and the rows that they brought, oldest first.
  using Deliveries = std::vector<std::pair<int64_t, roaring::Roaring64Map>>;

  void FollowMoves(const std::vector<source::TakenFile>& files);

  /// By location.
  std::map<std::string, Deliveries> deliveries_;
};

}  // namespace lakepact::app
