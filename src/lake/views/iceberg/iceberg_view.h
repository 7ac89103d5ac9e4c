#pragma once

#include "lake/views/view.h"

namespace lakepact::publish {

/// The view that `metadata.iceberg.storage` asks for.
const View& IcebergView();

}  // namespace lakepact::publish
