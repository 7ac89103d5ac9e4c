#pragma once

#include "lake/views/audit.h"

namespace lakepact::publish {

/// `View::Verify`.
void VerifyIceberg(Audit& audit, const paimon::TableSchema& schema);

}  // namespace lakepact::publish
