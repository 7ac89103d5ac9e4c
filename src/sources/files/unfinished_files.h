#pragma once

// Files that their writers may not be done with.

#include <cstdint>
#include <optional>

#include "sources/checkpoint/intake.h"
#include "sources/files/files.h"

namespace lakepact::source {

/// Looks at files as a reader with these options would. Thread-safe.
class FileProgress {
 public:
  /// `fs` outlives it.
  FileProgress(FileSystem& fs, ReadOptions options);

  /// It has changed in the last minute or is open for writing, and is empty, ends inside a record
  /// or has a temporary name.
  bool IsBeingWritten(const FoundFile& file) const;

  /// It unpacks to what the packed file `taken` did, whatever its own packing.
  bool UnpacksAlike(const FoundFile& file, const TakenFile& taken) const;

  /// It starts with the bytes that it had when it was `taken`, stored or unpacked, and has more.
  bool HasGrown(const FoundFile& file, const TakenFile& taken) const;

  /// How many rows it had when it was `taken`, if it has only gained further rows since.
  std::optional<int64_t> CountEarlierRows(const FoundFile& file, const TakenFile& taken) const;

  const ReadOptions& options() const { return options_; }

 private:
  bool LooksUnfinished(const FoundFile& file) const;

  FileSystem& fs_;
  ReadOptions options_;
};

}  // namespace lakepact::source
