#pragma once

// A file that a table has taken may come back under another name: through a symbolic link to its
// folder, or with its compression added or removed.

#include <map>
#include <optional>
#include <span>
#include <string>

#include "lakepact/diagnostic.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/files/unfinished_files.h"

namespace lakepact::source {

/// Thread-safe.
class OtherNames {
 public:
  enum class Content {
    kSame,
    kGrown,
    /// It was taken compressed, and those bytes are gone.
    kUnknown,
  };

  struct Match {
    const PastRun* run = nullptr;
    const TakenFile* taken = nullptr;
    Content content = Content::kSame;
  };

  /// `files` are those that will be asked about. The other arguments outlive it.
  OtherNames(FileSystem& fs, const Checkpoint& checkpoint, const FileProgress& progress,
             std::span<const FoundFile> files);

  /// Nullopt unless `file` was last taken under another name, and may still hold those rows.
  std::optional<Match> Find(const FoundFile& file) const;

 private:
  std::optional<Content> Compare(const FoundFile& file, const TakenFile& taken) const;

  FileSystem& fs_;
  const FileProgress& progress_;
  /// By real folder and plain name.
  std::map<std::string, Match> last_taken_;
};

/// The error for `Content::kUnknown`.
Diagnostic MayBeUnpacked(const FoundFile& file, const TakenFile& taken);

}  // namespace lakepact::source
