#pragma once

// The use case `table verify`.

#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/upkeep/deep_verify.h"
#include "lake/views/verify.h"

namespace lakepact::app {

/// Adds an error to `findings` for each thing that is wrong with the table, and changes nothing.
inline publish::Verified VerifyTable(FileSystem& fs, const TableRef& table, bool deep,
                                     Diagnostics& findings) {
  const paimon::Store store = OpenTable(fs, table);
  return deep ? upkeep::VerifyDeeply(store, findings) : publish::Verify(store, findings);
}

}  // namespace lakepact::app
