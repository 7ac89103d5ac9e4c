#pragma once

// A replay finds rows by their numbers, so a file must split into the records that it had.

#include "run/slice/read_settings.h"

namespace lakepact::app {

/// The asset for the files of `choice`, in which only `keep_empty_rows` decides on empty rows.
contract::Asset DescribedForReplay(const contract::Asset& asset, const InputChoice& choice,
                                   Diagnostics& findings);

/// Counts the records of the CSV and TSV files in `source`, which `choice` has opened, wherever
/// `runs` may have split them in another way. Adds an error if they did.
void RequireSameRecords(IntakeContext& context, const InputChoice& choice,
                        const source::Source& source, const DueRows& due,
                        const QuarantiningRuns& runs);

}  // namespace lakepact::app
