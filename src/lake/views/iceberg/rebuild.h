#pragma once

#include "lake/paimon/store.h"

namespace lakepact::publish {

/// Writes the Iceberg view afresh, with no file of the present one. It keeps its identity, as far
/// as that can be read. No catalog is told. Throws as `Publish` does.
void RebuildView(const paimon::Store& store);

}  // namespace lakepact::publish
