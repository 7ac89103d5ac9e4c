#pragma once

// What one run takes from its source. It is a property of the run, so it is committed with the
// rows.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"
#include "sources/source.h"

namespace lakepact::codes {
/// A source file or table has changed since a run loaded it.
inline constexpr Code kSourceChanged{"source-changed"};
/// Some quarantined rows cannot be read again from their source.
inline constexpr Code kNotReplayed{"not-replayed"};
}  // namespace lakepact::codes

namespace lakepact::source {

/// What stands in a recorded location where it held a value that has been purged.
inline constexpr std::string_view kErasedText = "***PURGED***";

struct TakenFile {
  /// As in the quarantine's `_source`.
  std::string location;
  int64_t size = 0;
  int64_t modified_ms = 0;
  /// Empty for a table's file, which never changes.
  std::string digest;
  /// In a merge, `Arrival::first` and `Arrival::snapshot_id`. A replay passes them on.
  int64_t arrival = 0;
  int64_t arrival_snapshot_id = 0;
  /// The file had grown, and earlier runs took this many of its first rows.
  int64_t earlier_rows = 0;
  /// For an object that was decompressed by its `Content-Encoding`, its size in the store. `size`
  /// and `digest` are then of the content. Otherwise 0.
  int64_t stored_size = 0;
  /// As `Input::numbering`. Earlier versions recorded none.
  std::string numbering;
  /// As `Input::unpacked`. Earlier versions recorded none.
  std::vector<Unpacked> unpacked;

  /// The size that a listing shows.
  int64_t listed_size() const { return stored_size != 0 ? stored_size : size; }
};

/// How many sequence numbers a merge reserves for the file's rows.
int64_t SpanOf(const TakenFile& file);

/// The location with each run of digits as one 0. So `2026-03-01/a.csv` and `2026-03-02/a.csv` are
/// of one series.
std::string SeriesOf(std::string_view location);

struct Intake {
  /// Records hold these numbers.
  enum class Mode { kFull = 0, kIncremental = 1, kReplay = 2 };

  bool is_replay() const { return mode == Mode::kReplay; }
  bool reads_table() const { return !table.location.empty(); }

  Mode mode = Mode::kFull;
  std::vector<TakenFile> files;
  /// Files of earlier runs that an overwrite read again for the partitions that it rebuilt. Each
  /// location leads to the one where the file was when it was taken.
  std::map<std::string, std::string> reread;
  /// Their `Input::numbering`, by location.
  std::map<std::string, std::string> reread_numberings;
  /// The table that the run read, as it was then. Its location is empty if there was none.
  TableVersion table;
  /// `files` were all of that table's.
  bool whole_table = false;
  /// The run replaced every row of its target.
  bool replaces_all = false;
};

std::string Serialize(const Intake& intake);
/// Throws Error with kCorrupt.
Intake ParseIntake(std::string_view text);

/// Adds what the `inputs` unpacked to, which only the pass over them shows, to the intake among a
/// run's `properties`.
void NoteUnpacked(const std::vector<Input>& inputs, std::map<std::string, std::string>& properties);

/// As the quarantine and an intake spell it.
std::string LocationOf(const Input& input);

}  // namespace lakepact::source
