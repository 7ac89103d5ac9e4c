#pragma once

// How a run read its input. Whatever reads those rows again has to do so in the same way.

#include "run/slice/context.h"
#include "run/slice/due_rows.h"
#include "run/slice/replaced_rows.h"

namespace lakepact::app {

struct QuarantiningRun {
  const source::PastRun* run = nullptr;
  /// The `Input::numbering` that the file had in that run; empty if none was recorded.
  std::string numbering;
  /// All that the run quarantined of the file.
  const roaring::Roaring64Map* rows = nullptr;
};

/// By the location where a file was taken, the runs that quarantined its due rows, newest first.
using QuarantiningRuns = std::map<std::string, std::vector<QuarantiningRun>>;

/// Adds the settings to the run's properties.
void NoteReadSettings(SliceContext& context, const TextFlags& flags);

/// The flags of a run, but for those on empty rows.
TextFlags RecordedFlags(const source::PastRun& run);

/// What a line of only separators was in a run, by a flag, by the contract or by default.
source::EmptyRows RecordedEmptyRows(const source::PastRun& run);

/// The asset for the files of a replay's `choice`, in which only the flags decide on empty rows.
contract::Asset DescribedForReplay(const contract::Asset& asset, const InputChoice& choice,
                                   Diagnostics& findings);

/// Gives the run the decimal mark that earlier runs knew, unless it replaces all their rows.
void RecallDecimalMark(SliceContext& context);

/// Gives a replay the operation column that the `due` rows were loaded with.
void RecallOperations(SliceContext& context, const DueRows& due);

/// Finds those runs for the files at the locations `taken`.
QuarantiningRuns FindQuarantiningRuns(const source::Checkpoint& checkpoint,
                                      const Quarantined& quarantined,
                                      const std::vector<std::string>& taken);

/// Completes `flags`, and the replay's request, from those of `runs`. Adds an error if those
/// differ, or if `flags` or the contract have other rules for which lines are records.
void RecallTextFlags(SliceContext& context, const QuarantiningRuns& runs, TextFlags& flags);

/// Adds an error if one of the `files` that an overwrite reads again was loaded with other `flags`.
void RequireSameFlags(SliceContext& context, const std::vector<const source::TakenFile*>& files,
                      const TextFlags& flags);

}  // namespace lakepact::app
