#pragma once

#include <memory>

#include "sources/files/source.h"

struct ArrowArrayStream;

namespace lakepact::source {

/// Drains and releases `stream`, and holds its batches without copying them. Throws Error with
/// kIo if the stream fails, and with kCorrupt if it repeats a column's name.
std::unique_ptr<Source> OpenArrowStream(ArrowArrayStream& stream);

}  // namespace lakepact::source
