#pragma once

// What the ways to choose a run's rows share.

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
/// A notice: the table has all that the run could load.
inline constexpr Code kNothingToLoad{"nothing-to-load"};
/// A notice: an append leaves out input that its target has taken.
inline constexpr Code kAlreadyLoaded{"already-loaded"};
/// A notice: a file that is still being written waits for the next run.
inline constexpr Code kFileUnfinished{"file-unfinished"};
}  // namespace lakepact::codes

namespace lakepact::app {

struct SliceContext {
  /// Reads what the plan's target remembers. The arguments must outlive the result.
  static SliceContext Begin(FileSystem& fs, const Plan& plan, Slice& slice, SliceNotes& notes,
                            Diagnostics& findings);

  /// False for what the earlier run with this one's id did not take.
  bool Admits(const std::string& location) const;
  /// Whether this is an append without a run id, which leaves out what its target has taken.
  bool SkipsTaken() const;

  FileSystem& fs;
  const contract::Asset& asset;
  const RunRequest& run;
  const Plan& plan;
  contract::Strategy strategy;
  /// Gets what the parts find out. Its source is set last.
  Slice& slice;
  Diagnostics& findings;
  SliceNotes& notes;
  const source::Connector& source_connector;

  /// Of the target. There is a log only if that is a table.
  std::shared_ptr<const table::Journal> journal;
  std::unique_ptr<sink::TableLog> log;
  /// Up to the earlier run with this one's id, if there is one. A run that takes all of its source,
  /// whatever was taken before, has only the summary.
  source::Checkpoint checkpoint;
  /// The locations that such an earlier run took, sorted.
  std::optional<std::vector<std::string>> repeated;

  /// What this run takes. The parts set `table`, and may add to `files`.
  source::Intake intake;
  /// `TakenFile::earlier_rows`, by location.
  std::map<std::string, int64_t> earlier_rows;
  /// Quarantined rows that a replay does not read, since all of the table was overwritten.
  int64_t rows_superseded = 0;
  /// Though it reads only a part of its source table, that may hold rows which were taken before.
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

/// Gives the slice, whose run id is settled, the record of its intake and the guard of its commit.
void SealIntake(SliceContext& context);

/// For a context that `defers_digests`: has the slice do that, and take the fingerprint, once the
/// pass has read `source`.
void SealIntakeAfterPass(SliceContext& context, source::Source& source);

/// Both are null if there is nothing to load, or an error in the findings.
std::unique_ptr<source::Source> OpenUnloaded(SliceContext& context);
/// Without locations in `choice`, the rows are read from where they were.
std::unique_ptr<source::Source> OpenQuarantined(SliceContext& context, InputChoice choice);

}  // namespace lakepact::app
