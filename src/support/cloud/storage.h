#pragma once

#include "lakepact/file_system.h"

namespace lakepact::cloud {

/// The local disk and the object stores, chosen by each path's scheme: `s3`, `s3a`, `abfss`,
/// `abfs` and, for reading, `gs`. A store's SDK starts when one of its paths is first used.
/// Besides kIo and kDenied, methods throw kInvalidArgument for a malformed location and
/// kUnsupported for a store that cannot be written safely.
FileSystem& Storage();

/// Closes the connections and stops the SDKs' threads. Call it last, with no file open.
void ShutDown();

}  // namespace lakepact::cloud
