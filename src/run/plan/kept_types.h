#pragma once

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "sinks/connector.h"

namespace lakepact::codes {
/// A notice: a column keeps its stored type, in place of the one that the contract implies.
inline constexpr Code kTypeKept{"type-kept"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// Gives each field whose type is only implied the type of its column in `target`, if that cannot
/// follow. The field then takes only the values that the column holds exactly.
void KeepStoredTypes(FileSystem& fs, contract::Asset& asset, const sink::Destination& target,
                     Diagnostics& findings);

}  // namespace lakepact::app
