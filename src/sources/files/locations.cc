#include "sources/files/locations.h"

#include <fnmatch.h>

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "formats/input/companion_files.h"
#include "formats/input/name_order.h"
#include "lakepact/diagnostic.h"
#include "sources/files/standard_input.h"
#include "sources/files/table_folders.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

bool HasWildcard(std::string_view text) { return text.find_first_of("*?[") != text.npos; }

bool Matches(std::string_view pattern, const std::string& name) {
  if (IsHiddenName(name) && name.front() != pattern.front()) return false;
  return ::fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
}

// The same for every spelling of a path and every symbolic link to it.
std::string Identity(std::string_view path) {
  if (IsStandardInput(path)) return "-";
  if (!io::RemoteScheme(path).empty()) return io::Absolute(path);
  std::error_code error;
  const auto real = std::filesystem::canonical(io::StripFileScheme(path), error);
  return error ? io::Absolute(path) : real.string();
}

std::string_view OrCurrent(std::string_view folder) { return folder.empty() ? "." : folder; }

// Resolves a folder once for all its files, since a landing folder may hold thousands.
struct ResolvedFolder {
  explicit ResolvedFolder(std::string_view path)
      : identity(Identity(path)), location(EscapeInvalidUtf8(io::Absolute(path))) {
    if (!io::RemoteScheme(path).empty()) return;
    std::error_code error;
    std::filesystem::directory_iterator entry(io::StripFileScheme(path), error);
    for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
      std::error_code gone;
      if (entry->is_symlink(gone)) links.insert(entry->path().filename().string());
    }
    knows_links = !error;
  }

  std::string IdentityOf(const std::string& file) const {
    const std::string_view name = io::BaseName(file);
    return knows_links && !links.contains(name) ? io::Join(identity, name) : Identity(file);
  }

  std::string identity;
  std::string location;
  // The names of its symbolic links.
  std::set<std::string, std::less<>> links;
  bool knows_links = true;
};

// Comparing the folders that all the files share would take most of the time.
void SortByName(std::vector<FileInfo>& files) {
  if (files.empty()) return;
  std::string_view shared = files.front().path;
  for (const FileInfo& file : files) {
    shared = shared.substr(0, std::ranges::mismatch(shared, file.path).in1 - shared.begin());
  }
  std::ranges::sort(files, IsNamedBefore, [skip = shared.rfind('/') + 1](const FileInfo& file) {
    return std::string_view(file.path).substr(skip);
  });
}

// Expands one location.
class Walk {
 public:
  explicit Walk(FileSystem& fs) : fs_(fs) {}

  void Add(const FileInfo& entry) {
    if (!entry.is_directory) return files_.push_back(entry);
    if (!FirstVisit(entry.path, 0)) return;
    ForEachIn(
        entry.path, /*must_exist=*/true,
        [](const std::string& name) { return !IsHiddenName(name); },
        [&](const FileInfo& child) { Add(child); });
  }

  // False if the folder that it starts in does not exist.
  bool AddGlob(std::string_view glob) {
    const size_t start = glob.rfind('/', glob.find_first_of("*?[")) + 1;
    std::vector<std::string_view> parts = lakepact::Split(glob.substr(start), '/');
    std::erase(parts, "");
    if (parts.back() == "**") parts.back() = "*";  // A matched folder is read in depth anyway.
    const std::string root(glob.substr(0, start));
    const auto info = fs_.Stat(OrCurrent(root));
    if (!info || !info->is_directory) return false;
    Match(root, parts);
    return true;
  }

  std::vector<FileInfo> TakeFiles() { return std::move(files_); }

 private:
  using Parts = std::span<const std::string_view>;

  void Match(const std::string& folder, Parts parts) {
    if (!FirstVisit(folder, parts.size())) return;
    const std::string_view part = parts.front();
    if (part == "**") {
      Match(folder, parts.subspan(1));
    } else if (const auto literal = fs_.Stat(io::Join(folder, part))) {
      return Follow(*literal, parts.subspan(1));
    }
    if (!HasWildcard(part)) return;
    const Parts rest = part == "**" ? parts : parts.subspan(1);
    ForEachIn(
        folder, rest.empty(), [&](const std::string& name) { return Matches(part, name); },
        [&](const FileInfo& entry) { Follow(entry, rest); });
  }

  // An object store's listing describes its entries, which saves a request for each.
  void ForEachIn(const std::string& folder, bool must_exist,
                 const std::function<bool(const std::string&)>& is_wanted,
                 const std::function<void(const FileInfo&)>& visit) {
    if (!io::RemoteScheme(folder).empty()) {
      for (const FileInfo& entry : fs_.List(folder)) {
        if (is_wanted(std::string(io::BaseName(entry.path)))) visit(entry);
      }
      return;
    }
    for (const std::string& name : fs_.ListNames(OrCurrent(folder))) {
      if (!is_wanted(name)) continue;
      const std::string path = io::Join(folder, name);
      if (const auto entry = fs_.Stat(path)) {
        visit(*entry);
      } else if (must_exist) {
        RefuseBrokenLink(path);
      }
    }
  }

  void Follow(const FileInfo& entry, Parts rest) {
    if (rest.empty()) {
      Add(entry);
    } else if (entry.is_directory) {
      Match(entry.path, rest);
    }
  }

  // Any other entry that is gone has just been moved away, or renamed into place by its writer.
  static void RefuseBrokenLink(const std::string& path) {
    std::error_code gone;
    if (!std::filesystem::is_symlink(io::StripFileScheme(path), gone)) return;
    throw Error(codes::kNotFound, fmt::format("{} is a broken link", path));
  }

  bool FirstVisit(std::string_view folder, size_t parts_left) {
    return visited_.emplace(Identity(OrCurrent(folder)), parts_left).second;
  }

  FileSystem& fs_;
  std::set<std::pair<std::string, size_t>> visited_;
  std::vector<FileInfo> files_;
};

std::vector<FileInfo> Expand(FileSystem& fs, const std::string& location, IfNone if_none) {
  if (IsStandardInput(location)) return {{.path = location}};
  Walk walk(fs);
  const auto entry = fs.Stat(location);
  const bool may_be_absent = if_none == IfNone::kAwait && !io::RemoteScheme(location).empty();
  if (entry) {
    walk.Add(*entry);
  } else if (HasWildcard(location)) {
    if (!walk.AddGlob(location) && !may_be_absent) if_none = IfNone::kThrow;
  } else if (!may_be_absent) {
    throw Error(codes::kNotFound, fmt::format("the source {} does not exist", location),
                "give a file, a folder or a glob");
  }
  std::vector<FileInfo> files = walk.TakeFiles();
  RefuseFilesOfTables(fs, location, files);
  SortByName(files);
  if (files.empty() && if_none == IfNone::kThrow) {
    throw Error(codes::kNotFound,
                fmt::format("the source {} {} no files", location, entry ? "holds" : "matches"),
                "names that start with . or _ are skipped");
  }
  return files;
}

}  // namespace

std::vector<FoundFile> FindFiles(FileSystem& fs, const std::vector<std::string>& locations,
                                 IfNone if_none) {
  std::vector<FoundFile> found;
  std::unordered_map<std::string, size_t> places;
  std::map<std::string, ResolvedFolder, std::less<>> folders;
  const auto folder_of = [&](const std::string& file) -> const ResolvedFolder& {
    const std::string_view path = OrCurrent(io::Parent(file));
    const auto known = folders.find(path);
    return (known != folders.end() ? known : folders.emplace(path, path).first)->second;
  };
  for (const std::string& location : locations) {
    std::vector<FileInfo> files = Expand(fs, location, if_none);
    places.reserve(found.size() + files.size());
    for (FileInfo& listed : files) {
      FoundFile file{
          .path = std::move(listed.path), .size = listed.size, .modified_ms = listed.modified_ms};
      const bool is_named = file.path == location;
      std::string identity;
      if (is_named || IsStandardInput(file.path)) {
        identity = Identity(file.path);
      } else {
        const ResolvedFolder& folder = folder_of(file.path);
        identity = folder.IdentityOf(file.path);
        file.location = io::Join(folder.location, EscapeInvalidUtf8(io::BaseName(file.path)));
      }
      const auto [place, is_new] = places.emplace(std::move(identity), found.size());
      if (is_new) found.push_back(std::move(file));
      found[place->second].named |= is_named;
    }
  }
  return found;
}

}  // namespace lakepact::source
