#pragma once

// A file that a table has taken may come back under another name: through a symbolic link to its
// folder, in another packing (see packing.h), or put into an archive or taken out of one.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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
    /// If it is an archive of taken files, or a member of a taken archive: those. `taken` is one.
    std::vector<const TakenFile*> regrouped;
  };

  /// `files` are those that will be asked about. The other arguments outlive it.
  OtherNames(FileSystem& fs, const Checkpoint& checkpoint, const FileProgress& progress,
             std::span<const FoundFile> files);

  /// Nullopt unless `file` was last taken under another name, or has only been packed anew.
  std::optional<Match> Find(const FoundFile& file) const;

 private:
  std::optional<Match> FindRepacked(const FoundFile& file, const std::vector<Match>& matches) const;
  std::optional<Match> FindArchived(const FoundFile& file) const;
  std::optional<Match> FindLoose(const std::string& path, const OpenFile& content) const;
  std::optional<Match> FindMember(const std::string& path, const InputFile& content) const;
  std::optional<Match> FindExtracted(const FoundFile& file) const;
  std::optional<Content> Compare(const FoundFile& file, const Packings& packings,
                                 const TakenFile& taken) const;

  FileSystem& fs_;
  const FileProgress& progress_;
  /// By real folder and `BareName`, oldest first.
  std::map<std::string, std::vector<Match>> taken_;
  /// The files that are no archives, by their `PlainName`. Empty unless an archive is asked about.
  std::multimap<std::string_view, Match> loose_;
  /// The archives, by the size of each of their members.
  std::multimap<int64_t, Match> archives_;
};

/// The error for `Content::kUnknown`.
Diagnostic MayBeUnpacked(const FoundFile& file, const TakenFile& taken);

/// Files of one name in folders that differ only in numbers, such as dates, are separate
/// deliveries.
bool AreOfOneSeries(std::string a, std::string b);

}  // namespace lakepact::source
