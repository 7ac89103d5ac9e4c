#pragma once

#include <string>

#include "run/all_assets.h"

namespace lakepact::app {

/// As `CheckAssets`, or `ForAllAssets` if the request says `all_assets`. It also writes each
/// report's failed rows, whole or not at all, to the local .csv or .parquet file at `path`, in
/// which `{model}` stands for the asset's name. Only an earlier file of failed rows is replaced,
/// and never one that the check has read. Throws Error with kInvalidArgument, kAlreadyExists or
/// kNotFound for a path that cannot be used.
AssetReports CheckToFile(FileSystem& fs, const Document& contract, CheckRequest request,
                         const std::string& path, Diagnostics& findings);

}  // namespace lakepact::app
