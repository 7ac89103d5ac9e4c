#pragma once

// A file that a table has taken may come back under another name: through a symbolic link to its
// folder, or with its compression added or removed.

#include <map>
#include <optional>
#include <span>
#include <string>

#include "lake/paimon/table/intake.h"
#include "lakepact/diagnostic.h"
#include "run/slice/unfinished_files.h"

namespace lakepact::app {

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
    const table::PastIntake* run = nullptr;
    const table::TakenFile* taken = nullptr;
    Content content = Content::kSame;
  };

  /// `files` are those that will be asked about. The other arguments outlive it.
  OtherNames(FileSystem& fs, const table::IntakeHistory& history, const FileProgress& progress,
             std::span<const source::FoundFile> files);

  /// Nullopt unless `file` was last taken under another name, and may still hold those rows.
  std::optional<Match> Find(const source::FoundFile& file) const;

 private:
  std::optional<Content> Compare(const source::FoundFile& file,
                                 const table::TakenFile& taken) const;

  FileSystem& fs_;
  const FileProgress& progress_;
  /// By real folder and plain name.
  std::map<std::string, Match> last_taken_;
};

/// The error for `Content::kUnknown`.
Diagnostic MayBeUnpacked(const source::FoundFile& file, const table::TakenFile& taken);

}  // namespace lakepact::app
