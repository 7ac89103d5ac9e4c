#pragma once

// Input that a table, or a target of files, has masked already.

#include <map>
#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "schemas/table/masks.h"

namespace lakepact::pipeline {

struct InputMasks {
  /// By the source's own columns.
  table::StoredMasks source;
  /// By a link's name.
  std::map<std::string, table::StoredMasks> links;
};

/// Follows the masked values through the asset's steps, and marks each field that they reach as
/// `already_masked` if it has that mask too. Returns the masks that the fields' values come with.
/// Adds an error for each field that would mask such values a second time.
table::StoredMasks TakeInputMasks(contract::Asset& asset, const InputMasks& input,
                                  Diagnostics& findings);

/// Those of `held` that keep rules from being judged. `check` judges a table as it is. A run must
/// not take a masked value for a real one that has passed, unless it stores that field masked too.
std::map<std::string, contract::Mask> MasksHidingRules(const std::vector<contract::Field>& fields,
                                                       const table::StoredMasks& held,
                                                       bool stores_rows);

}  // namespace lakepact::pipeline
