#pragma once

#include "contract/export/reporter.h"
#include "contract/export/table.h"

namespace lakepact::schema_export {

/// Warns of everything that the asset promises and the exported schema does not.
void ReportLosses(const Table& table, Reporter& reporter);

}  // namespace lakepact::schema_export
