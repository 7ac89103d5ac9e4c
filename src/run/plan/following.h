#pragma once

// What a follower and its runs tell each other. Nothing here is needed to go on after a restart.

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "lakepact/diagnostic.h"
#include "sources/connectors/glance.h"

namespace lakepact::codes {
/// `run --follow` says what it is waiting for, or what has changed. It goes on.
inline constexpr Code kFollowing{"following"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// The source of one asset. Its first run fills it in.
struct Feed {
  /// Takes a glance, given the last one. Throws Error as a run would.
  std::function<source::Glance(const source::Glance&)> look;
  /// The newest glance, and the one that was newest when the last run began.
  source::Glance seen;
  source::Glance offered;
  /// The last run left input that was ready, so the next is due at once.
  bool has_more = false;
  /// The last run may have stopped between its commits to the quarantine and to the table.
  bool may_be_interrupted = true;
  /// The target has been seen to exist, so a run must not create it anew.
  bool had_table = false;
  /// The rows that have been quarantined since one was accepted.
  int64_t bad_rows_in_a_row = 0;
};

struct Following {
  /// A run takes no further file once it has this many bytes.
  int64_t commit_size = 0;
  /// A run that finds nothing new is to judge the table's freshness, which reads the table.
  bool judges_freshness = true;
  /// By the asset's name.
  std::map<std::string, Feed> feeds;
};

}  // namespace lakepact::app
