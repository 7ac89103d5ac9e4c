#pragma once

#include "contract/model.h"
#include "schemas/table/types.h"

namespace lakepact::cast {

/// The field whose cast gives the values of a table's column.
contract::Field CastField(const DataField& stored);

}  // namespace lakepact::cast
