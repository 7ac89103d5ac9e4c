#pragma once

// What a sink remembers of the runs that wrote it.
//
// Each commit stores its run's record, atomically with the rows. A checkpoint sums up the records
// up to some commit, so that a reader needs only it and the few records after it. The sink keeps
// its bytes and knows which commit they belong to, but only the reader knows what they mean.
// Records are the truth: a checkpoint that is absent, damaged or outdated is made again from them.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/journal/run.h"

namespace lakepact::table {

class CheckpointFiles;

/// A sink's runs up to one commit.
struct Recollection {
  /// The sink's newest commit, or 0.
  int64_t commit = 0;
  /// Empty if there is none. The other members then cover the sink's whole life.
  std::string checkpoint;
  /// The runs after the checkpoint whose rows stand, oldest first. They may lack their notes, and a
  /// commit that had no run id has an empty one.
  std::vector<CommittedRun> runs;
  /// The runs that a rollback has undone. A checkpoint never precedes a rollback.
  std::vector<CommittedRun> undone;
  /// How many run ids and rollbacks have been recorded after the checkpoint.
  int64_t recorded = 0;
  /// Set if enough commits have passed for a new checkpoint. Stores one that sums up all of this
  /// under a name, if it can, and never throws Error.
  std::function<void(std::string_view name, std::string checkpoint)> keep;
  /// Where the packs lie that a checkpoint names. Null if the sink has no commit.
  std::shared_ptr<const CheckpointFiles> files;
};

/// What has been committed after some commit.
struct LaterCommits {
  std::vector<CommittedRun> runs;
  bool has_rollback = false;
};

/// The sink need not exist, and nothing here locks it. Methods throw Error with kCorrupt or
/// kNotFound if a record that they need is damaged or missing, and with kCommitUnknown if nothing
/// shows whether an interrupted run committed.
class Journal {
 public:
  virtual ~Journal() = default;

  /// Starts from the checkpoint with this name. With one, the number of files that it reads does
  /// not depend on the number of runs.
  virtual Recollection Recall(std::string_view name) const = 0;

  virtual LaterCommits After(int64_t commit) const = 0;

  /// The commit that this run id made, even if it has been undone.
  virtual std::optional<CommittedRun> Find(const std::string& id) const = 0;
};

}  // namespace lakepact::table
