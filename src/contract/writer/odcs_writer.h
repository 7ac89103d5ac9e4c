#pragma once

#include "contract/model.h"
#include "support/base/node.h"

namespace lakepact::contract::odcs {

/// The contract as a document that the JSON Schema of its version accepts, and that reads back as
/// an equal model. The version is the earliest, from v3.0.2, that has keys for as much of the
/// contract as any has; the rest goes to custom properties.
Node WriteContract(const Contract& contract);

}  // namespace lakepact::contract::odcs
