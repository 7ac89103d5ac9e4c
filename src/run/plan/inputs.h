#pragma once

// Opens the rows of an asset.

#include <memory>
#include <string_view>

#include "contract/model.h"
#include "run/plan/plan.h"
#include "sources/connectors/connectors.h"

namespace lakepact::app {

/// What the plan has chosen, without the settings for decoding it.
source::Request RequestOf(const Plan& plan);

/// The connector of what the plan has chosen.
const source::Connector& ConnectorOf(FileSystem& fs, const Plan& plan);

/// Opens all of what the plan has chosen. Null if there is an error in `findings`.
std::unique_ptr<source::Source> OpenInput(FileSystem& fs, const Plan& plan,
                                          const source::Connector& connector,
                                          Diagnostics& findings);

/// The same for some of the plan's files.
std::unique_ptr<source::Source> OpenChosenFiles(FileSystem& fs, const Plan& plan,
                                                const std::vector<std::string>& paths,
                                                Diagnostics& findings);

/// The data of an asset that a rule refers to: what `check` names, or else what the contract does.
/// Null if there is an error in `findings`.
std::unique_ptr<source::Source> OpenAssetData(FileSystem& fs, const contract::Contract& contract,
                                              const contract::Asset& asset,
                                              std::string_view contract_file,
                                              const CheckRequest& check, Diagnostics& findings);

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

/// Paths are printed and stored, so none may hold a masked column's value as `key=value`. Null,
/// with an error, if one does.
std::unique_ptr<source::Source> UnlessPathsTell(std::unique_ptr<source::Source> source,
                                                const contract::Asset& asset,
                                                const CheckRequest& check, Diagnostics& findings);

}  // namespace lakepact::app
