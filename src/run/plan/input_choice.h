#pragma once

// Which data a command reads: what the flags name, or else what the contract does.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "run/plan/request.h"

namespace lakepact::app {

struct InputChoice {
  /// As `--source` takes them.
  std::vector<std::string> locations;
  /// In place of any location.
  const source::ArrowStream* stream = nullptr;
  /// If not empty, these replace the asset's own.
  std::string format;
  TextFlags text;
  int64_t memory_limit = int64_t{1} << 30;
};

/// Adds an error for each setting of `source` that nothing carries out, wherever the data lies.
void RefuseSourceSettings(const contract::Asset& asset, const CheckRequest& check,
                          Diagnostics& findings);

/// Nullopt if there is an error in `findings`. Throws Error with kInvalidArgument if nothing names
/// any data, or if a flag is wrong.
std::optional<InputChoice> ChooseInput(const contract::Contract& contract,
                                       const contract::Asset& asset, std::string_view contract_file,
                                       const CheckRequest& check, Diagnostics& findings);

/// The asset as it describes the files of `choice`, with the reader options, the flags and the
/// spellings of its fields in place. Throws as `ApplyTextFlags` does.
contract::Asset Described(contract::Asset asset, const InputChoice& choice, Diagnostics& findings);

/// The location of `place`, which is relative to the contract.
std::optional<InputChoice> ChoosePlace(const contract::Place& place, std::string_view contract_file,
                                       Diagnostics& findings);

}  // namespace lakepact::app
