#pragma once

// `check` and `run` on every asset of a contract.

#include <vector>

#include "run/run.h"

namespace lakepact::app {

struct AssetReports {
  /// In the order in which the assets were taken. Never empty.
  std::vector<pipeline::Report> reports;
  /// An asset could not run at all; the findings say why.
  bool has_failure = false;
};

/// Checks, or with `commit` runs, each asset after those that it refers to. Each has a commit of
/// its own. One that fails stops only the runs that refer to it. Throws Error, before any row is
/// read, if the sources cannot be shared out, and with kCancelled.
AssetReports ForAllAssets(FileSystem& fs, const Document& document, const RunRequest& request,
                          bool commit, Diagnostics& findings);

/// `Check`. Without an asset or a source in the request, it takes every asset whose data the
/// contract names.
AssetReports CheckAssets(FileSystem& fs, const Document& document, const CheckRequest& request,
                         Diagnostics& findings);

}  // namespace lakepact::app
