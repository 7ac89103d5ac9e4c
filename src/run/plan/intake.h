#pragma once

// What a run takes in: all of its source, the part that is new, or its quarantined rows again.

#include <functional>
#include <memory>

#include "contract/model.h"
#include "run/plan/intake_notes.h"
#include "run/plan/run.h"
#include "sources/files/source.h"

namespace lakepact::app {

/// Sees the source of a run before its fingerprint is taken, and may replace it.
using AdoptSource = std::function<void(std::unique_ptr<source::Source>&)>;

/// Opens the rows for `run`, and adds to it their record and perhaps a run id. Null if there is an
/// error in `findings`, or if there is nothing to load: then `report` is complete.
std::unique_ptr<source::Source> OpenIntake(FileSystem& fs, const contract::Contract& contract,
                                           const contract::Asset& asset, const Document& document,
                                           RunRequest& run, IntakeNotes& notes,
                                           pipeline::Report& report, Diagnostics& findings,
                                           const AdoptSource& adopt = nullptr);

}  // namespace lakepact::app
