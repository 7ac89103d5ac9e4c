#pragma once

// How a run read its input. Whatever reads those rows again has to do so in the same way.

#include "run/slice/due_rows.h"
#include "run/slice/intake_parts.h"
#include "run/slice/replaced_rows.h"

namespace lakepact::app {

/// By the location where a file was taken, the runs that quarantined its due rows, newest first.
using QuarantiningRuns = std::map<std::string, std::vector<const table::PastIntake*>>;

/// Adds the settings to the run's properties.
void NoteReadSettings(IntakeContext& context, const TextFlags& flags);

/// The flags of a run, but for `keep_empty_rows`.
TextFlags RecordedFlags(const table::PastIntake& run);

/// Whether a line of only separators was a row, by a flag, by the contract or by default. Nullopt
/// for a run from before settings were recorded.
std::optional<bool> KeptEmptyRows(const table::PastIntake& run);

/// Passes on to the run what those before it knew of the decimal mark, unless it replaces their
/// rows.
void RecallDecimalMark(IntakeContext& context);

/// Gives a replay the operation column that the `due` rows were loaded with.
void RecallOperations(IntakeContext& context, const DueRows& due);

/// For the files that were `taken` at these locations.
QuarantiningRuns FindQuarantiningRuns(const table::IntakeHistory& history,
                                      const Quarantined& quarantined,
                                      const std::vector<std::string>& taken);

/// Completes `flags`, and the replay's request, from those of `runs`. Adds an error if those
/// differ, or if `flags` or the contract have other rules for which lines are records.
void RecallTextFlags(IntakeContext& context, const QuarantiningRuns& runs, TextFlags& flags);

/// Adds an error if one of the `files` that an overwrite reads again was loaded with other `flags`.
void RequireSameFlags(IntakeContext& context, const std::vector<const table::TakenFile*>& files,
                      const TextFlags& flags);

}  // namespace lakepact::app
