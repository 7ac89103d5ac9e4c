#pragma once

// What `check` and `run` share, in one process or on a cluster.

#include <functional>
#include <memory>

#include "run/pass/job.h"
#include "run/plan/run.h"
#include "run/plan/strategy.h"

namespace lakepact::app {

/// Opens the asset's rows; null if there is an error or nothing to do. The request has only the
/// asset's own sources.
using OpenRows = std::function<std::unique_ptr<source::Source>(
    const contract::Contract&, const contract::Asset&, const CheckRequest&, pipeline::Report&)>;

using UseJob =
    std::function<void(const pipeline::Job&, const WritePlan&, source::Source&, pipeline::Report&)>;

/// Binds the contract to the source, and calls `use` if nothing is wrong with either. `run` is null
/// for `check`; otherwise it gets the asset's own sources before `open` is called.
pipeline::Report WithJob(FileSystem& fs, const Document& document, const CheckRequest& request,
                         RunRequest* run, Diagnostics& findings, const OpenRows& open,
                         const UseJob& use);

/// Completes the report of a `check`.
void ConcludeCheck(pipeline::Outcome outcome, const Diagnostics& findings,
                   pipeline::Report& report);

}  // namespace lakepact::app
