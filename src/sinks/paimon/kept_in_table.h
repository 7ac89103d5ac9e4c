#pragma once

#include <memory>

#include "lake/paimon/store.h"
#include "sinks/stored_target.h"

namespace lakepact::sink {

/// As `StoredTarget::OpenKeptRows`.
std::unique_ptr<rules::KeptRows> OpenKeptInTable(paimon::Store store, KeptRowsOptions options);

}  // namespace lakepact::sink
