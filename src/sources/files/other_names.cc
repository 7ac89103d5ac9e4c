#include "sources/files/other_names.h"

#include <fmt/format.h>
#include <filesystem>
#include <set>

#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "sources/files/taken_files.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

std::string_view PlainName(std::string_view path) {
  const std::string_view name = io::BaseName(path);
  return name.substr(0, formats::WithoutCompression(AsciiLower(name)).size());
}

bool IsPacked(std::string_view path) { return PlainName(path) != io::BaseName(path); }

std::string RealFolder(const std::string& location) {
  std::string folder(io::Parent(location));
  if (!location.starts_with('/')) return folder;
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(folder, error);
  return error ? folder : real.string();
}

std::string DigestContent(FileSystem& fs, const std::string& path) {
  return DigestFile(*Seekable({path, fs.Open(path)}));
}

}  // namespace

OtherNames::OtherNames(FileSystem& fs, const Checkpoint& checkpoint, const FileProgress& progress,
                       std::span<const FoundFile> files)
    : fs_(fs), progress_(progress) {
  std::set<std::string_view> names;
  for (const FoundFile& file : files) names.insert(PlainName(file.path));
  std::map<std::string_view, std::string> real_folders;
  for (const PastRun& run : checkpoint.runs) {
    if (run.intake.is_replay()) continue;
    for (const TakenFile& file : run.intake.files) {
      const std::string_view name = PlainName(file.location);
      if (file.digest.empty() || !names.contains(name)) continue;
      const auto [folder, is_new] = real_folders.try_emplace(io::Parent(file.location));
      if (is_new) folder->second = RealFolder(file.location);
      last_taken_[io::Join(folder->second, name)] = {&run, &file};
    }
  }
}

std::optional<OtherNames::Match> OtherNames::Find(const FoundFile& file) const {
  const std::string location = LocationOf(file);
  const auto found = last_taken_.find(io::Join(RealFolder(location), PlainName(location)));
  if (found == last_taken_.end()) return std::nullopt;
  const TakenFile& taken = *found->second.taken;
  if (taken.location == location ||
      FolderColumns::Of(location).values != FolderColumns::Of(taken.location).values) {
    return std::nullopt;
  }
  return Compare(file, taken).transform([&](Content content) {
    return Match{found->second.run, &taken, content};
  });
}

std::optional<OtherNames::Content> OtherNames::Compare(const FoundFile& file,
                                                       const TakenFile& taken) const {
  if (io::BaseName(file.path) == io::BaseName(taken.location)) {
    if (IsCopyOf(fs_, file, taken)) return Content::kSame;
  } else {
    // gzip and zstd pass a file's time on.
    const bool is_gone = !fs_.Stat(taken.location);
    if (is_gone && file.modified_ms == taken.modified_ms) return Content::kSame;
    if (IsPacked(taken.location)) {
      if (is_gone) return Content::kUnknown;
      const bool is_same = DigestContent(fs_, file.path) == DigestContent(fs_, taken.location);
      return is_same ? std::optional(Content::kSame) : std::nullopt;
    }
    if (DigestContent(fs_, file.path) == taken.digest) return Content::kSame;
  }
  return progress_.HasGrown(file, taken) ? std::optional(Content::kGrown) : std::nullopt;
}

Diagnostic MayBeUnpacked(const FoundFile& file, const TakenFile& taken) {
  return {.code = codes::kSourceChanged,
          .message = fmt::format("{} may hold the rows of {}, which was loaded and is gone",
                                 file.path, taken.location),
          .hint = "if it does, move it away; if its rows are new, give it another name"};
}

}  // namespace lakepact::source
