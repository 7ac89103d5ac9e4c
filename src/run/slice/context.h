#pragma once

// The state that full loads, incremental loads and replays share while they choose a run's rows.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "run/plan/input_choice.h"
#include "run/slice/open_slice.h"
#include "sinks/table_log.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/connectors/connectors.h"
#include "sources/files/taken_files.h"
#include "sources/files/unfinished_files.h"

namespace lakepact::codes {
/// The table already has all that the run could load. This is only a notice.
inline constexpr Code kNothingToLoad{"nothing-to-load"};
/// An append left out input that the table has already taken. This is only a notice.
inline constexpr Code kAlreadyLoaded{"already-loaded"};
/// A file seems to be still being written, so it waits for the next run. This is only a notice.
inline constexpr Code kFileUnfinished{"file-unfinished"};
}  // namespace lakepact::codes

namespace lakepact::app {

struct SliceContext {
  /// Reads what the plan's target remembers. The arguments must outlive the result.
  static SliceContext Begin(FileSystem& fs, const Plan& plan, Slice& slice, SliceNotes& notes,
                            Diagnostics& findings);

  /// Whether the run may take this location. A repeat of a committed run id may take only what that
  /// run took.
  bool Admits(const std::string& location) const;
  /// Whether this is an append without a run id, which leaves out what its target has taken.
  bool SkipsTaken() const;
  /// Whether metrics or a log will tell of the run, so that it is worth finding out some times.
  bool WantsFigures() const { return run.following != nullptr || !run.metrics_file.empty(); }
  /// Some input has waited since this time, unless it is 0.
  void NoteInputSince(int64_t time_ms);

  FileSystem& fs;
  const contract::Asset& asset;
  const RunRequest& run;
  const Plan& plan;
  contract::Strategy strategy;
  /// The result that is being built. Its source is set last.
  Slice& slice;
  Diagnostics& findings;
  SliceNotes& notes;
  const source::Connector& source_connector;

  /// The target's journal, and its log, which is null unless the target is a table.
  std::shared_ptr<const table::Journal> journal;
  std::unique_ptr<sink::TableLog> log;
  /// What the target has taken. If this run's id has been committed, it ends before that run. A run
  /// that takes all of its source regardless has only the summary. An overwrite and a replay have
  /// every run, and any other load the recent ones and those that it recalls (recall.h).
  source::Checkpoint checkpoint;
  /// The source table, once the checkpoint's runs have been given its present path.
  std::optional<source::TableVersion> recognised;
  /// If this run's id has been committed: the locations that it took then, sorted.
  std::optional<std::vector<std::string>> repeated;

  /// What this run takes. The code that chooses the rows sets `table`, and may add to `files`.
  source::Intake intake;
  /// `TakenFile::earlier_rows`, by location.
  std::map<std::string, int64_t> earlier_rows;
  /// Quarantined rows that a replay does not read, since all of the table was overwritten.
  int64_t rows_superseded = 0;
  /// As `Report::input_since_ms`.
  int64_t input_since_ms = 0;
  /// The run reads only a part of its source table, but that part may hold rows that were taken
  /// before.
  bool rereads_table = false;
  /// The digests of the inputs are taken during the pass, and the intake has none until then.
  bool defers_digests = false;
};

/// How the files of an asset that has been `Described` are read. It gives no warnings.
source::ReadOptions QuietReadOptions(const contract::Asset& described);

/// Looks at files as a run would read them, for an asset that has been `Described`.
source::FileProgress ProgressOf(const SliceContext& context, const contract::Asset& described);

/// Notes that the run takes all of `source`, and hands it on.
std::unique_ptr<source::Source> AsWhole(SliceContext& context,
                                        std::unique_ptr<source::Source> source);

/// Adds the inputs of `source` to the context's intake. `adopt` may be empty.
void RecordFiles(SliceContext& context, std::unique_ptr<source::Source>& source,
                 const AdoptSource& adopt);

/// The digests that stand for the context's intake in a run id that is derived from it.
std::vector<std::string> DigestsOfIntake(const SliceContext& context);

/// Stores the intake among the slice's properties, and gives the slice the guard of its commit. The
/// slice must have its run id by then.
void SealIntake(SliceContext& context);

/// For a context that `defers_digests`: the same, but it happens once the pass has read `source`,
/// and sets the run's fingerprint too.
void SealIntakeAfterPass(SliceContext& context, source::Source& source);

/// Opens the rows that the target has not loaded. Null if there are none, or if there is an error
/// in the findings.
std::unique_ptr<source::Source> OpenUnloaded(SliceContext& context);
/// Opens the quarantined rows, and is null in the same cases. If `choice` has no locations, they
/// are read from the locations that they were loaded from.
std::unique_ptr<source::Source> OpenQuarantined(SliceContext& context, InputChoice choice);

}  // namespace lakepact::app
