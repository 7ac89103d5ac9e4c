#pragma once

#include <memory>

#include "lakepact/file_system.h"
#include "support/cloud/bucket.h"

namespace lakepact::cloud {

/// The file system of the paths in one bucket. A folder exists while a key lies under it, and
/// times are whole seconds. The first write checks that the store honours a conditional create.
std::unique_ptr<FileSystem> NewObjectStore(std::shared_ptr<Bucket> bucket);

}  // namespace lakepact::cloud
