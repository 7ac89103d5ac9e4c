#pragma once

// A file that a table has taken may come back under another name: through a symbolic link to its
// folder, or in another packing (see packing.h).

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lakepact/diagnostic.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/files/packing.h"
#include "sources/files/unfinished_files.h"

namespace lakepact::source {

/// Thread-safe.
class OtherNames {
 public:
  enum class Content {
    kSame,
    kGrown,
    /// It has taken the place of the file that was loaded, and has other content.
    kChanged,
    /// It may hold those rows: they were taken packed and are gone, or they are only a part of it.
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

  /// Nullopt unless `file` was last taken under another name.
  std::optional<Match> Find(const FoundFile& file) const;

 private:
  std::optional<Content> Compare(const FoundFile& file, const Packings& packings,
                                 const TakenFile& taken) const;

  FileSystem& fs_;
  const FileProgress& progress_;
  /// By real folder and `BareName`, oldest first.
  std::map<std::string, std::vector<Match>> taken_;
};

/// The error for `Content::kUnknown`.
Diagnostic MayBeUnpacked(const FoundFile& file, const TakenFile& taken);

}  // namespace lakepact::source
