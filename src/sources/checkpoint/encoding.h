#pragma once

// The bytes that a sink stores. They leave out `Checkpoint::commit`, which the sink knows.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/checkpoint/checkpoint.h"

namespace lakepact::source {

std::string EncodeCheckpoint(const Checkpoint& checkpoint);
std::string EncodeSummary(const Summary& summary);
/// The text of one block of a pack.
std::string EncodeRuns(std::span<const PastRun> runs);

/// All throw Error with kCorrupt.
Checkpoint DecodeCheckpoint(std::string_view bytes);
Summary DecodeSummary(std::string_view bytes);
/// Takes blocks that are still compressed.
std::vector<PastRun> DecodeRuns(const std::vector<std::string>& blocks);

}  // namespace lakepact::source
