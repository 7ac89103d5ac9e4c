#pragma once

// `run --follow`: a loop over incremental runs. It knows a source only by the glances that its
// connector takes, and each run finds its place in the table, so a follower stores nothing itself.

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/pass/report.h"
#include "run/plan/request.h"
#include "support/base/document.h"

namespace lakepact::app {

/// As the flags spell them. An empty text leaves the default.
struct FollowOptions {
  std::string interval;
  std::string commit_size;
  std::string metrics_port;
  /// The contract's name is the path of its file, and edits to that take effect.
  bool rereads_contract = true;
};

/// What one step of a follower did.
struct Round {
  /// The runs that committed, and those that were blocked.
  std::vector<pipeline::Report> reports;
  /// Without the warnings and notices that it has given within the last hour.
  Diagnostics findings;
  /// Either of these ends the follower. The findings say why it is blocked, and a failure is one
  /// that waiting cannot mend, or has the code kCancelled.
  bool is_blocked = false;
  std::optional<Diagnostic> failure;
  /// How long the caller is to wait before the next step.
  int64_t pause_ms = 0;
};

/// Not thread-safe.
class Follower {
 public:
  /// `fs` must outlive it. Throws Error with kInvalidArgument for a setting that is wrong, or that
  /// makes no sense in a loop.
  Follower(FileSystem& fs, Document contract, RunRequest request, const FollowOptions& options);
  ~Follower();

  /// Looks at the source, and loads from it if that is due. It never sleeps or throws Error.
  Round Step(const std::atomic<bool>& cancelled);

  /// Waits briefly for the events that are still being sent. No step may follow.
  void Finish(Diagnostics& findings);

  /// The one that the last step went by.
  const Document& contract() const;
  /// A view or a catalog lacks a commit.
  bool is_behind() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace lakepact::app
