#pragma once

// What the ways to choose a run's rows share.

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "contract/model.h"
#include "lake/paimon/table/intake.h"
#include "run/plan/input_choice.h"
#include "run/plan/run.h"
#include "run/plan/strategy.h"
#include "run/slice/intake.h"
#include "sources/files/locations.h"
#include "sources/source.h"

namespace lakepact::codes {
/// A file or a table is no longer what a run loaded.
inline constexpr Code kSourceChanged{"source-changed"};
/// A notice: the table has all that the run could load.
inline constexpr Code kNothingToLoad{"nothing-to-load"};
/// A notice: an append leaves out input that its target has taken.
inline constexpr Code kAlreadyLoaded{"already-loaded"};
/// A notice: a file that is still being written waits for the next run.
inline constexpr Code kFileUnfinished{"file-unfinished"};
/// A warning: some quarantined rows cannot be read again.
inline constexpr Code kNotReplayed{"not-replayed"};
}  // namespace lakepact::codes

namespace lakepact::app {

struct IntakeContext {
  /// False for what the earlier run with this one's id did not take.
  bool Admits(const std::string& location) const;

  FileSystem& fs;
  const contract::Asset& asset;
  const RunRequest& run;
  const Plan& plan;
  contract::Strategy strategy;
  /// Gets what the parts find out. Its source is set last.
  Slice& slice;
  Diagnostics& findings;
  IntakeNotes& notes;
  /// Up to the earlier run with this one's id, if there is one.
  table::IntakeHistory history;
  /// The locations that such a run took, sorted.
  std::optional<std::vector<std::string>> repeated;
  /// What this run takes. The parts set `table`, and may add to `files`.
  table::Intake intake;
  /// `TakenFile::earlier_rows`, by location.
  std::map<std::string, int64_t> earlier_rows;
  /// Quarantined rows that a replay does not read, since all of the table was overwritten.
  int64_t rows_superseded = 0;
  /// Though it reads only a part of its source table, that may hold rows which were taken before.
  bool rereads_table = false;
};

/// Notes that the run takes all of `source`, and hands it on.
std::unique_ptr<source::Source> AsWhole(IntakeContext& context,
                                        std::unique_ptr<source::Source> source);

/// Adds the inputs of `source` to the context's intake. `adopt` may be empty.
void RecordFiles(IntakeContext& context, std::unique_ptr<source::Source>& source,
                 const AdoptSource& adopt);

/// As the quarantine and the run's record spell them.
std::string LocationOf(const source::Input& input);
std::string LocationOf(const source::FoundFile& file);

/// `file` has the name, the partition and the bytes of `taken`, which lay elsewhere.
bool IsCopyOf(FileSystem& fs, const source::FoundFile& file, const table::TakenFile& taken);

/// Both are null if there is nothing to load, or an error in the findings.
std::unique_ptr<source::Source> OpenUnloaded(IntakeContext& context, InputChoice choice);
/// Without locations in `choice`, the rows are read from where they were.
std::unique_ptr<source::Source> OpenQuarantined(IntakeContext& context,
                                                const paimon::Store& quarantine,
                                                InputChoice choice);

}  // namespace lakepact::app
