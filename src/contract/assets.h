#pragma once

#include <string>
#include <string_view>

#include "contract/model.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// Some of the contract's assets were not checked or loaded.
inline constexpr Code kAssetsSkipped{"assets-skipped"};
}  // namespace lakepact::codes

namespace lakepact::contract {

/// What reports and tables call the contract: its id, or else its name.
inline const std::string& IdOf(const Contract& contract) {
  return contract.id.empty() ? contract.name : contract.id;
}

/// The asset called `name`, by its name or its physical name.
/// Throws Error with kInvalidArgument if there is none.
const Asset& FindAsset(const Contract& contract, std::string_view name);

/// The asset that `check` and `run` work on: the one called `name`, or if that is empty the one
/// named like the contract, else the first, with a warning about the rest. Null, with a finding,
/// if the contract has none.
const Asset* ChooseAsset(const Contract& contract, std::string_view name, Diagnostics& findings);

}  // namespace lakepact::contract
