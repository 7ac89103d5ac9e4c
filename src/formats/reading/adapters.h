#pragma once

#include <optional>

#include "formats/format.h"
#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& AdapterOf(formats::Format format);

/// The format that the file's extension names, or else the one whose adapter recognizes it. An
/// archive has none. Throws Error with kCorrupt for a compressed file that is cut off at its start.
std::optional<formats::Format> OwnFormat(const OpenFile& file);

}  // namespace lakepact::source
