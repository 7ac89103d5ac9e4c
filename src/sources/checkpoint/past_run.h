#pragma once

// The typed view of a run's record. Only this file knows which properties each version wrote.

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "lake/journal/run.h"
#include "sources/checkpoint/intake.h"

namespace lakepact::source {

/// How a run read its input. Whatever reads those rows again has to do so in the same way.
struct ReadSettings {
  /// Nullopt for a run from before settings were recorded.
  static std::optional<ReadSettings> Find(const std::map<std::string, std::string>& properties);
  /// Leaves out `decimal_mark`, which only the pass over the rows can complete.
  void AddTo(std::map<std::string, std::string>& properties) const;

  /// The flags for text, serialized; empty if there were none.
  std::string text_flags;
  /// What a line of only separators was, by a flag, by the contract or by default.
  std::string empty_rows;
  /// A digest of the contract's settings that say where records begin and which of them count.
  std::string record_rules;
  /// Stands for the sheet or the members that the run asked for; empty if it named none.
  std::string sheets;
  /// Empty if the run had none. Nullopt for a replay, which takes it from the runs before.
  std::optional<std::string> op_column;
  /// A digest of the columns in which the run looked for decimal commas; empty if it is not known.
  std::string number_columns;
  /// What the run knew of the decimal mark in the end; empty if nothing.
  std::string decimal_mark;

  friend auto operator<=>(const ReadSettings&, const ReadSettings&) = default;
};

struct PastRun {
  /// Nullopt if the run recorded no intake. Throws Error with kCorrupt.
  static std::optional<PastRun> Of(const table::CommittedRun& committed);

  std::string run_id;
  int64_t snapshot_id = 0;
  std::string fingerprint;
  /// False for `table write`.
  bool has_contract = false;
  Intake intake;
  std::optional<ReadSettings> settings;
  /// The value of `table::kOverwriteProperty`; empty if the run has none.
  std::string overwrite;
};

}  // namespace lakepact::source
