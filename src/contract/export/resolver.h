#pragma once

#include "contract/export/reporter.h"
#include "contract/export/table.h"
#include "contract/model.h"

namespace lakepact::schema_export {

/// Names every field of the asset, and refuses those that the reporter's format cannot hold.
Table Resolve(const contract::Contract& contract, const contract::Asset& asset, Reporter& reporter);

}  // namespace lakepact::schema_export
