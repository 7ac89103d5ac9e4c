#pragma once

// Many small entries in few files: packs (pack.h), and a list that names them.
//
// Each change writes new packs and then creates the list with the next number, `list-<n>`. Only
// one writer can create that, and only the list with the highest number counts. So a change is
// atomic and needs no lock. A pack's name begins with the number of the list that it was written
// for, which tells when a pack that no list names can be removed.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/journal/pack.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"

namespace lakepact::table {

struct ArchiveEntry {
  std::string key;
  std::string text;
};

/// The entries of one of `Archive::Blocks`. Throws Error with kCorrupt.
std::vector<ArchiveEntry> EntriesOfBlock(std::string_view block);

struct ArchiveLimits {
  int64_t pack_bytes = kLargestPack;
  /// Beyond this, the oldest packs are dropped.
  int64_t total_bytes = std::numeric_limits<int64_t>::max();
};

/// Safe to race and to kill at any point. Methods throw Error with kCorrupt if a file that they
/// need is damaged or missing.
class Archive {
 public:
  /// `fs` must outlive it. The folder need not exist, and may hold other files too.
  Archive(FileSystem& fs, std::string folder, ArchiveLimits limits = {});

  const std::string& folder() const { return folder_; }

  /// What the last `Add` was given, or 0.
  int64_t Mark() const;

  /// The entries of the blocks that may hold `key`.
  std::vector<ArchiveEntry> Near(std::string_view key) const;

  /// The newest `count` blocks, oldest first and still compressed.
  std::vector<std::string> Blocks(size_t count = SIZE_MAX) const;

  /// Adds those of the entries from `collect` whose keys it lacks. True if it holds them all
  /// durably, so that their originals may go, and false if another writer came between.
  ///
  /// An `Edit` that begins after `collect` has been called either sees the entries or makes this
  /// fail. So whoever edits the originals first and the archive second leaves no old text behind.
  [[nodiscard]] bool Add(const std::function<std::vector<ArchiveEntry>()>& collect,
                         int64_t mark = 0) const;

  /// `edit` returns whether it has changed an entry's text, and empties that to remove the entry.
  /// It may see an entry twice. Returns how many were changed. The old texts are gone, durably.
  int64_t Edit(const std::function<bool(ArchiveEntry&)>& edit, bool dry_run = false) const;

  struct Damage {
    Diagnostic problem;
    /// Otherwise only an index is damaged.
    bool may_lose_entries = false;
  };
  /// Reads all of it.
  std::optional<Damage> FindDamage() const;

  /// The blocks that can still be read, whatever else is damaged.
  std::vector<std::string> SoundBlocks() const;

  /// Makes it anew from those.
  void Salvage() const;

 private:
  struct List {
    /// -1 if there is none.
    int64_t number = -1;
    int64_t mark = 0;
    std::vector<PackFile> packs;
  };

  std::string PathOfList(int64_t number) const;
  List ReadList() const;
  /// Calls `step` with the list, and again if a racing writer removes one of its packs.
  void WithList(const std::function<void(const List&)>& step) const;
  Pack Open(const PackFile& pack) const;
  std::vector<ArchiveEntry> Lacking(const List& list, std::vector<ArchiveEntry> entries) const;
  void Append(const std::vector<ArchiveEntry>& entries, bool merges, List& next) const;
  bool Commit(const List& next) const;
  std::vector<PackFile> PacksToSalvage() const;

  FileSystem* fs_;
  std::string folder_;
  ArchiveLimits limits_;
};

}  // namespace lakepact::table
