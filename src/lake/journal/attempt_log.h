#pragma once

// The runs of a table that committed nothing, such as those that the contract blocked. They lie in
// `lakepact/attempts` in the table's folder, even if there is no table yet. No run reads them to
// decide what to load.
//
// Each is a file of its own until enough have gathered for an archive in the same folder. That
// keeps only the newest megabyte.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lake/journal/archive.h"
#include "lakepact/file_system.h"

namespace lakepact::table {

inline constexpr std::string_view kAttemptsFolder = "lakepact/attempts";

/// Safe to race and to kill at any point. Throws as `Archive` does.
class AttemptLog {
 public:
  /// `root` is the table's folder. `fs` must outlive it.
  AttemptLog(FileSystem& fs, std::string_view root);

  const Archive& archive() const { return archive_; }

  bool HasEntries() const;

  void Add(int64_t time_ms, std::string_view text) const;

  /// The texts of up to `count` entries, newest first.
  std::vector<std::string> Newest(size_t count = SIZE_MAX) const;

  /// Removes all of it, and the folders that are empty then.
  void Remove() const;

 private:
  std::vector<std::string> LooseNames() const;
  std::vector<ArchiveEntry> ReadLoose(const std::vector<std::string>& names) const;

  FileSystem* fs_;
  std::string root_;
  Archive archive_;
};

}  // namespace lakepact::table
