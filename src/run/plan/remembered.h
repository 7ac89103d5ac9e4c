#pragma once

// Gives an asset the types and the masks that its target remembers.

#include <map>
#include <string>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "sinks/stored_target.h"

namespace lakepact::codes {
/// A column keeps its stored type, though a new table would have another. This is only a notice.
inline constexpr Code kTypeKept{"type-kept"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// Gives each field whose type is only implied the type of its column in `target`, if that cannot
/// follow. The field then takes only the values that the column holds exactly.
void KeepStoredTypes(contract::Asset& asset, const sink::StoredTarget& target,
                     Diagnostics& findings);

/// Applies the strategies that `--mask` gives by a field's path. Other fields without a mask get
/// those that `target` remembers for them, unless that is null.
void SettleMasks(contract::Asset& asset, const std::map<std::string, std::string>& overrides,
                 const sink::StoredTarget* target);

/// For a command that writes nothing: adds an error if the target's rows lack the asset's masks.
void RequireStoredMasks(const contract::Asset& asset, const sink::StoredTarget& target,
                        Diagnostics& findings);

/// For the check of a stored table: adds an error for each column that holds another kind of value
/// than the asset says, such as text in place of numbers.
void RequireStoredKinds(const contract::Asset& asset, const sink::StoredTarget& target,
                        Diagnostics& findings);

}  // namespace lakepact::app
