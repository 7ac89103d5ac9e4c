#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "run/cluster/share.h"
#include "run/cluster/step.h"
#include "sources/files/file_source.h"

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
  std::function<void(const std::vector<ReaderNotes>&)> learn;
};

/// Has the cluster cut the large files into parts and, if `digests`, digest each file for
/// `files.Fingerprint()`. `files` must outlive the result.
Spread SpreadFiles(Cluster& cluster, source::FileSource& files, bool digests);

/// `describe` takes indexes of the table's `inputs`, of which the first `file_count` are files, and
/// gives what `Executor::open_table` takes. What it refers to must outlive the result.
Spread SpreadTable(const Cluster& cluster, const std::vector<source::Input>& inputs,
                   size_t file_count,
                   const std::function<std::string(std::span<const size_t>)>& describe);

/// Has the cluster count and digest its frame. `source` has the frame's columns, and is replaced by
/// one that also has its fingerprint, but gives no rows.
Spread SpreadFrame(Cluster& cluster, std::unique_ptr<source::Source>& source);

struct SurveyOrder {
  int64_t split_size = 0;
  bool digests = false;
};
LAKEPACT_WIRE(SurveyOrder, split_size, digests);

struct Survey {
  /// For each file. A file without parts is read whole.
  std::vector<std::pair<std::string, std::vector<source::Part>>> digests_and_parts;
  ReaderNotes notes;
};
LAKEPACT_WIRE(Survey, digests_and_parts, notes);

extern const Step<SurveyOrder, Share, Survey> kSurveyFiles;
extern const Step<std::tuple<>, std::tuple<>, FrameDigest> kSurveyFrame;

}  // namespace lakepact::distributed
