#pragma once

#include "schemas/paimon/schema.h"
#include "support/sql/condition_parts.h"

namespace lakepact::app {

/// `parts` without the fields that the condition tests as they are stored: for null, or against
/// what their mask leaves. A `RealCondition` then takes only the others for real values.
sql::ConditionParts WithoutStoredTests(sql::ConditionParts parts,
                                       const paimon::TableSchema& schema);

}  // namespace lakepact::app
