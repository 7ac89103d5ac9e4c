#pragma once

#include "contract/model.h"
#include "schemas/paimon/types.h"

namespace lakepact::cast {

/// The field whose cast gives the values of a table's column.
contract::Field CastField(const paimon::DataField& stored);

}  // namespace lakepact::cast
