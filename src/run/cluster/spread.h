#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "run/cluster/share.h"
#include "sources/split_rows.h"
#include "support/tasks/step.h"

namespace lakepact::distributed {

/// A source, divided among tasks.
struct Spread {
  /// In the source's order. There is at least one.
  std::vector<Share> shares;
  /// All of it, for one task.
  std::function<Share()> whole;
  /// How many tasks are to take in what the shares' tasks shuffle.
  int width = 1;
  /// Passes on to the driver's source what the tasks of a scan have noted. May be empty.
  std::function<void(const std::vector<source::ReaderNotes>&)> learn;
};

/// Divides a source that makes splits, and that outlives the result. If the source `surveys`, the
/// cluster cuts its large inputs into parts and, if `digests`, digests each for `Fingerprint`.
Spread SpreadSource(Cluster& cluster, source::Source& source, bool digests);

/// For tasks that read shares: they get `for_frame` if the source is a frame, and else nothing.
Flow FlowOf(const Cluster& cluster, Flow::Inbox for_frame);

/// A task's rows. The worker must outlive them.
std::unique_ptr<source::SplitRows> OpenShare(const Worker& worker, const Share& share);

/// Has the cluster count and digest its frame. `source` has the frame's columns, and is replaced by
/// one that also has its fingerprint, but gives no rows.
Spread SpreadFrame(Cluster& cluster, std::unique_ptr<source::Source>& source);

struct SurveyOrder {
  int64_t split_size = 0;
  bool digests = false;
};
LAKEPACT_WIRE(SurveyOrder, split_size, digests);

struct Survey {
  std::vector<source::Part> parts;
  source::ReaderNotes notes;
};
LAKEPACT_WIRE(Survey, parts, notes);

extern const Step<SurveyOrder, Share, Survey> kSurveyInputs;
extern const Step<std::tuple<>, std::tuple<>, FrameDigest> kSurveyFrame;

}  // namespace lakepact::distributed
