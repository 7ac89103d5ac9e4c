#include "sources/files/other_names.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "formats/archive/members.h"
#include "formats/format.h"
#include "formats/input/archive.h"
#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "sources/files/standard_input.h"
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

bool LieInOneSeries(std::string_view a, std::string_view b) {
  return io::Parent(a) != io::Parent(b) &&
         AreOfOneSeries(std::string(io::Parent(a)), std::string(io::Parent(b)));
}

}  // namespace

OtherNames::OtherNames(FileSystem& fs, const Checkpoint& checkpoint, const FileProgress& progress,
                       std::span<const FoundFile> files)
    : fs_(fs), progress_(progress) {
  std::set<std::string_view> names;
  // Cheaper to compute for every taken file than its bare name.
  std::set<uint64_t> stems;
  for (const FoundFile& file : files) {
    names.insert(BareName(file.path));
    stems.insert(KeyOfName(file.path));
  }
  const bool has_archives =
      std::ranges::any_of(files, formats::IsNamedLikeArchive, &FoundFile::path);
  std::map<std::string_view, std::string> real_folders;
  for (const PastRun& run : checkpoint.runs) {
    if (run.intake.is_replay()) continue;
    for (const TakenFile& file : run.intake.files) {
      for (const Unpacked& part : file.unpacked) {
        if (!part.label.empty()) archives_.emplace(part.size, Match{&run, &file});
      }
      if (has_archives && !formats::IsNamedLikeArchive(file.location)) {
        loose_.emplace(PlainName(file.location), Match{&run, &file});
      }
      if (!stems.contains(KeyOfName(file.location))) continue;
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
  std::vector<Match> matches = found == taken_.end() ? std::vector<Match>() : found->second;
  std::erase_if(matches, [&](const Match& each) {
    return !MayBeRepacked(location, each.taken->location) ||
           FolderColumns::Of(location).values != FolderColumns::Of(each.taken->location).values;
  });
  if (!matches.empty() && matches.back().taken->location == location) {
    const TakenFile& taken = *matches.back().taken;
    const bool is_packed_anew =
        !taken.unpacked.empty() &&
        (file.size != taken.listed_size() || DigestFile(*fs_.Open(file.path)) != taken.digest) &&
        progress_.UnpacksAlike(file, taken);
    return is_packed_anew ? std::optional(matches.back()) : std::nullopt;
  }
  std::optional<Match> repacked = matches.empty() ? std::nullopt : FindRepacked(file, matches);
  if (IsStandardInput(file.path) || (repacked && repacked->content != Content::kUnknown)) {
    return repacked;
  }
  const auto regrouped =
      formats::IsNamedLikeArchive(file.path) ? FindArchived(file) : FindExtracted(file);
  return regrouped ? regrouped : repacked;
}

// For an archive whose members were loaded before.
std::optional<OtherNames::Match> OtherNames::FindArchived(const FoundFile& file) const {
  if (loose_.empty() && archives_.empty()) return std::nullopt;
  const std::string location = LocationOf(file);
  const auto is_of_other_series = [&](const Match& match) {
    return !AreOfOneSeries(location, match.taken->location);
  };
  const auto may_be_known = [&](const ArchiveReader::Member& member) {
    const auto [first, last] = archives_.equal_range(member.size);
    return loose_.contains(PlainName(member.name)) ||
           std::ranges::any_of(std::views::values(std::ranges::subrange(first, last)),
                               is_of_other_series);
  };
  const OpenFile archive{file.path, fs_.Open(file.path)};
  ArchiveReader listing(archive);
  std::optional<ArchiveReader::Member> stored = listing.Next();
  while (stored && !may_be_known(*stored)) stored = listing.Next();
  if (!stored) return std::nullopt;
  const std::vector<DataMember> members = UnpackMembers(archive, progress_.options().text);
  std::optional<Match> all;
  for (const DataMember& member : members) {
    const std::string path = UnpackedPath(location, member);
    // Archives may be separate deliveries, however alike their members are.
    if (auto other = FindMember(path, *member.content.file); other && is_of_other_series(*other)) {
      other->content = Content::kUnknown;
      return other;
    }
    const auto one = FindLoose(path, member.content);
    if (!one) continue;
    if (!all) all = one;
    all->regrouped.push_back(one->taken);
  }
  if (all && all->regrouped.size() < members.size()) all->content = Content::kUnknown;
  return all;
}

// The taken file that has this content, and the name and the partition of `path`.
std::optional<OtherNames::Match> OtherNames::FindLoose(const std::string& path,
                                                       const OpenFile& content) const {
  const auto [first, last] = loose_.equal_range(PlainName(path));
  if (first == last) return std::nullopt;
  const std::string stored = DigestFile(*content.file);
  const std::string plain = IsPacked(path) ? DigestFile(*Seekable(content)) : stored;
  for (const auto& [name, match] : std::views::reverse(std::ranges::subrange(first, last))) {
    const TakenFile& taken = *match.taken;
    if ((taken.digest == stored || taken.digest == plain ||
         std::ranges::contains(taken.unpacked, plain, &Unpacked::digest)) &&
        FolderColumns::Of(path).values == FolderColumns::Of(taken.location).values &&
        !LieInOneSeries(path, taken.location)) {
      return match;
    }
  }
  return std::nullopt;
}

// The taken archive that had a member with this content, and the name and the partition of `path`.
std::optional<OtherNames::Match> OtherNames::FindMember(const std::string& path,
                                                        const InputFile& content) const {
  const auto [first, last] = archives_.equal_range(content.size());
  if (first == last) return std::nullopt;
  const std::string label = DigestWithName(path, content);
  for (const auto& [size, match] : std::views::reverse(std::ranges::subrange(first, last))) {
    if (std::ranges::contains(match.taken->unpacked, label, &Unpacked::label) &&
        !LieInOneSeries(path, match.taken->location)) {
      return Match{.run = match.run, .taken = match.taken, .regrouped = {match.taken}};
    }
  }
  return std::nullopt;
}

// For a file that was loaded as a member of an archive. It may have been compressed since.
std::optional<OtherNames::Match> OtherNames::FindExtracted(const FoundFile& file) const {
  const bool may_be_compressed = !archives_.empty() && IsPacked(file.path);
  if (!archives_.contains(file.size) && !may_be_compressed) return std::nullopt;
  const OpenFile opened{file.path, fs_.Open(file.path)};
  const std::optional<Match> match = FindMember(LocationOf(file), *opened.file);
  return match || !may_be_compressed ? match : FindMember(LocationOf(file), *Seekable(opened));
}

// For a file that is named like those `matches`, which lay in its folder.
std::optional<OtherNames::Match> OtherNames::FindRepacked(const FoundFile& file,
                                                          const std::vector<Match>& matches) const {
  const std::string location = LocationOf(file);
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
  if (progress_.UnpacksAlike(file, taken)) return Content::kSame;
  if (io::BaseName(LocationOf(file)) == io::BaseName(taken.location)) {
    return progress_.HasGrown(file, taken) ? Content::kGrown : Content::kChanged;
  }
  if (std::ranges::contains(packings.members, taken.digest)) return Content::kUnknown;
  const bool is_gone = !fs_.Stat(taken.location);
  if (progress_.HasGrown(file, taken)) return Content::kGrown;
  if (!IsPacked(taken.location)) return is_gone ? std::optional(Content::kChanged) : std::nullopt;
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

bool AreOfOneSeries(std::string a, std::string b) {
  for (std::string* const path : {&a, &b}) {
    std::erase_if(*path, [](char c) { return c >= '0' && c <= '9'; });
  }
  return a == b;
}

Diagnostic MayBeUnpacked(const FoundFile& file, const TakenFile& taken) {
  return {.code = codes::kSourceChanged,
          .message = fmt::format("{} may hold the rows of {}, which was loaded", file.path,
                                 taken.location),
          .hint = formats::IsNamedLikeArchive(file.path)
                      ? "move it away, and deliver any new members as files of their own; if all "
                        "its rows are new, load it alone with --load-mode full and a new --run-id"
                      : "if it does, move it away; if its rows are new, give it another name"};
}

}  // namespace lakepact::source
