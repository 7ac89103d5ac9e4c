#pragma once

// What a run takes in: all of its source, the part that is new, or its quarantined rows again.

#include <functional>
#include <memory>

#include "contract/model.h"
#include "run/plan/plan.h"
#include "run/slice/notes.h"
#include "run/slice/slice.h"
#include "sources/source.h"

namespace lakepact::app {

/// Sees the source of a run before its fingerprint is taken, and may replace it.
using AdoptSource = std::function<void(std::unique_ptr<source::Source>&)>;

/// Opens the rows of a run. The slice has no source if there is an error in `findings`, or if there
/// is nothing to load: then `report` is complete.
Slice OpenSlice(FileSystem& fs, const Plan& plan, SliceNotes& notes, pipeline::Report& report,
                Diagnostics& findings, const AdoptSource& adopt = nullptr);

/// Opens all the rows of the source, for `check`.
Slice OpenForCheck(FileSystem& fs, const Plan& plan, Diagnostics& findings);

}  // namespace lakepact::app
