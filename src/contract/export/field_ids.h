#pragma once

#include "contract/export/reporter.h"
#include "contract/export/table.h"

namespace lakepact::schema_export {

/// Iceberg reserves the ids above this one.
inline constexpr int kMaxFieldId = 2147483447;

struct IdPolicy {
  int first = 0;
  /// Elements, keys and values have ids too.
  bool collection_parts = false;
};

/// Reserves every id that the contract supplies, then gives each other column the lowest free
/// one, depth first. Returns the highest id.
int AssignFieldIds(Table& table, IdPolicy policy, Reporter& reporter);

}  // namespace lakepact::schema_export
