#pragma once

// Files that their writers may not be done with.

#include <cstdint>
#include <optional>

#include "contract/model.h"
#include "lake/paimon/table/intake.h"
#include "run/plan/input_choice.h"
#include "sources/files/files.h"

namespace lakepact::app {

/// Looks at files as the asset's readers would. Thread-safe.
class FileProgress {
 public:
  /// `fs` outlives it.
  FileProgress(FileSystem& fs, const contract::Asset& asset, const InputChoice& choice);

  /// It has changed in the last minute, and is empty, ends inside a record or has a temporary name.
  bool IsBeingWritten(const source::FoundFile& file) const;

  /// It starts with the bytes that it had when it was `taken`, and has more.
  bool HasGrown(const source::FoundFile& file, const table::TakenFile& taken) const;

  /// How many rows it had when it was `taken`, if it has only gained further rows since.
  std::optional<int64_t> CountEarlierRows(const source::FoundFile& file,
                                          const table::TakenFile& taken) const;

 private:
  bool LooksUnfinished(const source::FoundFile& file) const;

  FileSystem& fs_;
  source::ReadOptions options_;
};

}  // namespace lakepact::app
