#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lake/journal/archive.h"
#include "lake/paimon/table/runs.h"
#include "lakepact/diagnostic.h"

namespace lakepact::table {

/// A record, claim or archive that is damaged, a record that is missing, or the evidence of a lost
/// commit.
struct RecordFault {
  Diagnostic problem;
  /// Empty if there is no file.
  std::string damaged_path;
  /// The record as far as its snapshot tells. Nullopt if there is no such snapshot.
  std::optional<RunRecord> rebuilt;
  /// Set if the damage is in this archive, whose folder is the `damaged_path`.
  std::optional<Archive> archive;
  /// Mending it forgets nothing that keeps an input from being loaded twice.
  bool is_harmless = false;
};

/// Reads every record, claim and archive.
std::vector<RecordFault> FindRecordFaults(const paimon::Store& store);

/// Puts the rebuilt record, if there is one, in the place of the damaged file. Of an archive it
/// keeps what can still be read.
void MendRecord(const paimon::Store& store, const RecordFault& fault);

}  // namespace lakepact::table
