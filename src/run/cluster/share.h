#pragma once

#include <cstdint>
#include <vector>

#include "sources/split.h"
#include "support/base/wire.h"

namespace lakepact::distributed {

/// Recognises the rows of one partition of a frame, however they are cut into batches.
struct FrameDigest {
  int64_t rows = 0;
  int64_t bytes = 0;
  /// Whatever their order, and in it.
  uint64_t any_order = 0;
  uint64_t in_order = 0;
};
LAKEPACT_WIRE(FrameDigest, rows, bytes, any_order, in_order);

/// The rows of a source that one task reads.
struct Share {
  /// In a frame, a part's `begin` is the number of a partition.
  source::Split split;
  /// What each part of a frame must be found to be.
  std::vector<FrameDigest> digests;
  /// The rows of a frame must also keep their order, since tasks name them to each other.
  bool keeps_order = false;
  /// As in `pipeline::ShareOptions`.
  int64_t rows_before = 0;
};
LAKEPACT_WIRE(Share, split, digests, keeps_order, rows_before);

/// Stands for the connector in the split of a frame, whose rows come through a task's inbox.
inline constexpr const char* kFrameConnector = "frame";

}  // namespace lakepact::distributed
