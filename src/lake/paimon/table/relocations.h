#pragma once

// Where a copy that wrote its rows anew has put those that other tables have quarantined. A
// quarantine knows a row by the original's file and its place there, which the copy lacks. The
// record holds file names and positions, and no data value, not even a partition's.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lake/paimon/store.h"

namespace lakepact::table {

/// Some rows of one file of the original.
struct Relocation {
  struct Row {
    /// An index into `files`, or -1 if the copy does not have the row.
    int file = -1;
    int64_t position = 0;
    /// In a key table, the sequence number, which finds the row once that file is gone.
    int64_t sequence = 0;
    /// The ids of the columns that its delivery lacked.
    std::vector<int> lacking;
  };

  /// A snapshot of the copy in which `files` were live.
  int64_t snapshot_id = 0;
  /// The names of data files of the copy.
  std::vector<std::string> files;
  /// By the position, from 0, in the original's file.
  std::map<int64_t, Row> rows;
  /// The original had lost those positions. The rows are all that may have been in its file, and
  /// their numbers mean nothing.
  bool is_renumbered = false;
};

/// By the name of the original's file.
using Relocations = std::map<std::string, Relocation>;

/// Throws Error with kCorrupt or kUnsupported.
Relocations ReadRelocations(const paimon::Store& store);

/// Each takes the place of what was stored for its file. Durable on return.
void AddRelocations(const paimon::Store& store, Relocations more);

}  // namespace lakepact::table
