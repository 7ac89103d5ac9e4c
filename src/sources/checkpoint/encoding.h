#pragma once

// The bytes that a sink stores. They leave out `Checkpoint::commit`, which the sink knows.

#include <string>
#include <string_view>

#include "sources/checkpoint/checkpoint.h"

namespace lakepact::source {

std::string EncodeCheckpoint(const Checkpoint& checkpoint);
std::string EncodeSummary(const Summary& summary);

/// Both throw Error with kCorrupt.
Checkpoint DecodeCheckpoint(std::string_view bytes);
Summary DecodeSummary(std::string_view bytes);

}  // namespace lakepact::source
