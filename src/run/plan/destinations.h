#pragma once

// Where the contract and the flags put the good rows and the bad.

#include <string_view>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/plan/request.h"
#include "sinks/connector.h"

namespace lakepact::app {

/// Of a commit: where its run put the bad rows, unless that is `TABLE_quarantine`.
inline constexpr std::string_view kQuarantineProperty = "lakepact.quarantine";

/// Adds an error for a place or a format that cannot be written.
void RefuseDestinations(const contract::Asset& asset, const RunRequest& run, Diagnostics& findings);

/// The asset's table, if its target is one.
table::Location ChooseLocation(FileSystem& fs, const RunRequest& request,
                               const contract::Asset& asset);

/// These two are for an asset that `RefuseDestinations` accepts.
sink::Destination ChooseTarget(FileSystem& fs, const RunRequest& run, const contract::Asset& asset,
                               std::string_view contract_file);
sink::Destination ChooseQuarantine(FileSystem& fs, const RunRequest& run,
                                   const contract::Asset& asset, std::string_view contract_file);

}  // namespace lakepact::app
