#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/journal/pack.h"
#include "lake/journal/run.h"
#include "lakepact/file_system.h"

namespace lakepact::table {

struct StoredCheckpoint {
  /// The last commit that it covers, and what tells that from any other commit with its number.
  int64_t commit = 0;
  std::string identity;
  /// The reader's bytes.
  std::string state;
  /// The runs up to `commit` that `state` lacks, without their notes. An expiry copies them here
  /// before it removes the snapshots that lead to their records.
  std::vector<CommittedRun> runs;
};

/// The folder in which a journal keeps its checkpoints. Each is one file, whose state may name
/// packs beside it.
///
/// A purge or a repair edits records, and a racing run must not store a checkpoint with what they
/// held before. So `Discard` starts a new epoch, and a checkpoint counts only in the epoch in which
/// its maker began to read. Construct this before reading any record.
class CheckpointFiles {
 public:
  /// `fs` must outlive it.
  CheckpointFiles(FileSystem& fs, std::string folder);

  std::vector<std::string> Names() const;

  /// Nullopt if it is absent, damaged, or of another epoch.
  std::optional<StoredCheckpoint> Read(std::string_view name) const;

  /// A failure only leaves the next reader more to read, so it never throws Error.
  void Write(std::string_view name, const StoredCheckpoint& checkpoint) const;

  /// A racing run may have removed it, so be ready for what `Pack` throws.
  Pack Open(const PackFile& pack) const;

  /// Stores `pack` for the checkpoint `name`, and adds it to `packs` as `MergeSmallPacks` does.
  void AddPack(std::string_view name, PackBuilder pack, std::vector<PackFile>& packs) const;

  /// For a name such as `taken-3`: removes its other packs, and its earlier versions, such as
  /// `taken-2`. Never throws Error.
  void RemoveOthers(std::string_view name, const std::vector<PackFile>& packs) const;

  /// Invalidates all checkpoints. Call it after going through the records to edit or remove some.
  /// `has_edited` is false if no record needed that, perhaps because an interrupted command had
  /// done it already. Durable on return.
  void Discard(bool has_edited) const;

 private:
  std::string PathOf(std::string_view name) const;
  void PutInEpoch(const std::string& path, std::string_view bytes) const;
  std::string ReadEpoch() const;

  FileSystem* fs_;
  std::string folder_;
  std::string epoch_;
};

}  // namespace lakepact::table
