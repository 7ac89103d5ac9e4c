#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

/// Reads both of Arrow's IPC layouts: the file, which is also Feather 2, and the stream.
const Adapter& ArrowAdapter();

}  // namespace lakepact::source
