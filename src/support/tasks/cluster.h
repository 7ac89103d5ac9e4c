#pragma once

// What a run needs of a scheduler such as Spark. All that crosses it is bytes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// The cluster gave up on a task, or a repeated task gave other rows. The executors' logs tell
/// more.
inline constexpr Code kClusterFailed{"cluster-failed"};
}  // namespace lakepact::codes

namespace lakepact::distributed {

/// What the tasks of a stage find in their inbox, and where their outbox goes.
struct Flow {
  enum class Inbox {
    kEmpty,
    /// Task i gets partition i of the frame, batch by batch in Arrow's stream format. The tag of
    /// each piece is the partition's number.
    kFramePartition,
    /// Each task gets all the partitions so.
    kWholeFrame,
    /// Task i gets the pieces that the last stage with `addresses` sent to `first_address + i`.
    kShuffled,
  };

  Inbox inbox = Inbox::kEmpty;
  int first_address = 0;
  /// The tasks send pieces to addresses below this.
  int addresses = 0;
};

/// Calls of one step, which an executor carries out with `RunTask`.
struct Stage {
  std::string_view step;
  std::string common;
  /// There is at least one.
  std::vector<std::string> tasks;
  Flow flow;
};

struct Settings {
  /// How many tasks can run at once.
  int parallelism = 1;
  /// About how many stored bytes a task reads; 0 to go by the input's size.
  int64_t split_size = 0;
  /// Set, and at least 1, if the rows are a frame that the cluster holds.
  std::optional<int> frame_partitions;
};

class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual const Settings& settings() const = 0;

  /// The result of each task. A task may be run any number of times, also at once and after this
  /// has returned, as long as the result and the pieces of only one attempt reach each reader.
  /// Thread-safe. Throws Error, as `FailureIn` makes it.
  virtual std::vector<std::string> Run(const Stage& stage) = 0;
};

/// An executor's failure as text that `FailureIn` can find within any other.
std::string MarkFailure(const Diagnostic& failure);

/// The failure that `report` holds the mark of, or else kClusterFailed with `summary`.
Error FailureIn(std::string_view report, std::string summary);

}  // namespace lakepact::distributed
