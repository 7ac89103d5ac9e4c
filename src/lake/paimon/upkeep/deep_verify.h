#pragma once

#include "lake/paimon/store.h"
#include "lake/views/verify.h"
#include "lakepact/diagnostic.h"

namespace lakepact::upkeep {

/// Does what `publish::Verify` does, and also reads every page of every data file, compares the
/// hash index with the keys, and reads the run records.
publish::Verified VerifyDeeply(const paimon::Store& store, Diagnostics& findings);

}  // namespace lakepact::upkeep
