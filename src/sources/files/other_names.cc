#include "sources/files/other_names.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "formats/input/folder_columns.h"
#include "sources/files/taken_files.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

std::string RealFolder(const std::string& location) {
  std::string folder(io::Parent(location));
  if (!location.starts_with('/')) return folder;
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(folder, error);
  return error ? folder : real.string();
}

// Whether two files that both exist hold the same rows.
bool HaveSameContent(const Packings& a, const Packings& b) {
  const auto is_in_b = [&](const std::string& digest) { return b.Is(digest); };
  return std::ranges::any_of(a.whole, is_in_b) ||
         (a.members.size() == 1 && is_in_b(a.members.front())) ||
         (!a.members.empty() && std::ranges::is_permutation(a.members, b.members));
}

}  // namespace

OtherNames::OtherNames(FileSystem& fs, const Checkpoint& checkpoint, const FileProgress& progress,
                       std::span<const FoundFile> files)
    : fs_(fs), progress_(progress) {
  std::set<std::string_view> names;
  for (const FoundFile& file : files) names.insert(BareName(file.path));
  std::map<std::string_view, std::string> real_folders;
  for (const PastRun& run : checkpoint.runs) {
    if (run.intake.is_replay()) continue;
    for (const TakenFile& file : run.intake.files) {
      const std::string_view name = BareName(file.location);
      if (file.digest.empty() || !names.contains(name)) continue;
      const auto [folder, is_new] = real_folders.try_emplace(io::Parent(file.location));
      if (is_new) folder->second = RealFolder(file.location);
      taken_[io::Join(folder->second, name)].push_back({&run, &file});
    }
  }
}

std::optional<OtherNames::Match> OtherNames::Find(const FoundFile& file) const {
  const std::string location = LocationOf(file);
  const auto found = taken_.find(io::Join(RealFolder(location), BareName(location)));
  if (found == taken_.end()) return std::nullopt;
  std::vector<Match> matches = found->second;
  std::erase_if(matches, [&](const Match& each) {
    return !MayBeRepacked(location, each.taken->location) ||
           FolderColumns::Of(location).values != FolderColumns::Of(each.taken->location).values;
  });
  if (matches.empty() || matches.back().taken->location == location) return std::nullopt;
  Match last = matches.back();
  const bool is_renamed = io::BaseName(location) != io::BaseName(last.taken->location);
  // gzip and its kin pass a file's time on.
  if (is_renamed && file.modified_ms == last.taken->modified_ms &&
      !fs_.Stat(last.taken->location)) {
    return last;
  }
  const Packings packings = Packings::Of(fs_, file.path);
  if (packings.Is(last.taken->digest)) return last;
  // A new file may have been loaded under the old name since this one was packed.
  if (is_renamed && fs_.Stat(last.taken->location)) {
    for (const Match& each : std::views::reverse(matches)) {
      if (packings.Is(each.taken->digest)) return each;
    }
  }
  return Compare(file, packings, *last.taken).transform([&](Content content) {
    last.content = content;
    return last;
  });
}

// For a file that is not simply the bytes of `taken`. Nullopt if the two lie side by side, and have
// nothing in common.
std::optional<OtherNames::Content> OtherNames::Compare(const FoundFile& file,
                                                       const Packings& packings,
                                                       const TakenFile& taken) const {
  if (io::BaseName(LocationOf(file)) == io::BaseName(taken.location)) {
    return progress_.HasGrown(file, taken) ? Content::kGrown : Content::kChanged;
  }
  if (std::ranges::contains(packings.members, taken.digest)) return Content::kUnknown;
  const bool is_gone = !fs_.Stat(taken.location);
  if (!IsPacked(taken.location)) {
    if (progress_.HasGrown(file, taken)) return Content::kGrown;
    return is_gone ? std::optional(Content::kChanged) : std::nullopt;
  }
  if (is_gone) return Content::kUnknown;
  const Packings theirs = Packings::Of(fs_, taken.location);
  if (HaveSameContent(packings, theirs)) return Content::kSame;
  const auto is_their_member = [&](const std::string& digest) {
    return std::ranges::contains(theirs.members, digest);
  };
  if (std::ranges::any_of(packings.whole, is_their_member) ||
      std::ranges::any_of(packings.members, is_their_member)) {
    return Content::kUnknown;
  }
  return std::nullopt;
}

Diagnostic MayBeUnpacked(const FoundFile& file, const TakenFile& taken) {
  return {.code = codes::kSourceChanged,
          .message = fmt::format("{} may hold the rows of {}, which was loaded", file.path,
                                 taken.location),
          .hint = "if it does, move it away; if its rows are new, give it another name"};
}

}  // namespace lakepact::source
