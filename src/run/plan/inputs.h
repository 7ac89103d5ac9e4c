#pragma once

// Opens the rows of an asset.

#include <memory>
#include <string_view>

#include "contract/model.h"
#include "run/plan/run.h"
#include "sources/source.h"

namespace lakepact::app {

struct InputChoice;

/// Opens all of what the flags name, or else what the contract does. `run` is null for `check`.
/// Null if there is an error in `findings`.
std::unique_ptr<source::Source> OpenInput(FileSystem& fs, const contract::Contract& contract,
                                          const contract::Asset& asset,
                                          std::string_view contract_file, const CheckRequest& check,
                                          const RunRequest* run, Diagnostics& findings);

/// The files or the table at `place`, which is relative to the contract. A table that it names is
/// one of `warehouse`. Null if there is an error in `findings`.
std::unique_ptr<source::Source> OpenPlace(FileSystem& fs, const contract::Place& place,
                                          const contract::TextFormat& format,
                                          std::string_view contract_file,
                                          const std::string& warehouse, Diagnostics& findings);

/// The table or the files that a command without a contract names. A table gives its rows in their
/// order of arrival.
std::unique_ptr<source::Source> OpenLocations(FileSystem& fs, const InputChoice& choice,
                                              const std::string& warehouse, Diagnostics& findings);

/// Null if there is an error in `findings`.
std::unique_ptr<source::Source> OpenChosenFiles(FileSystem& fs, const contract::Asset& asset,
                                                const InputChoice& choice, Diagnostics& findings);

/// Paths are printed and stored, so none may hold a masked column's value as `key=value`. Null,
/// with an error, if one does.
std::unique_ptr<source::Source> UnlessPathsTell(std::unique_ptr<source::Source> source,
                                                const contract::Asset& asset,
                                                const CheckRequest& check, Diagnostics& findings);

}  // namespace lakepact::app
