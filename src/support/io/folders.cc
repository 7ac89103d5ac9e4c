#include "support/io/folders.h"

#include <filesystem>
#include <utility>

#include "support/base/parallel.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::io {
namespace {

void AddBelow(FileSystem& fs, const std::string& folder, FolderContents& contents) {
  std::vector<FileInfo> entries;
  if (RemoteScheme(folder).empty()) {
    // `List` follows links.
    for (const std::string& name : fs.ListNames(folder)) {
      std::string path = Join(folder, name);
      if (IsLink(path)) {
        contents.links.push_back(std::move(path));
      } else if (std::optional<FileInfo> info = fs.Stat(path)) {
        entries.push_back(*std::move(info));
      }
    }
  } else {
    entries = fs.List(folder);
  }
  for (FileInfo& entry : entries) {
    if (entry.is_directory) {
      AddBelow(fs, entry.path, contents);
      contents.folders.push_back(std::move(entry.path));
    } else {
      contents.files.push_back(std::move(entry));
    }
  }
}

}  // namespace

FolderContents ListBelow(FileSystem& fs, const std::string& folder) {
  FolderContents contents;
  AddBelow(fs, folder, contents);
  return contents;
}

bool IsLink(std::string_view path) {
  std::error_code absent;
  return RemoteScheme(path).empty() && std::filesystem::is_symlink(StripFileScheme(path), absent);
}

std::string LinkTarget(const std::string& link) {
  std::error_code gone;
  const std::filesystem::path target = std::filesystem::read_symlink(link, gone);
  return Absolute((std::filesystem::path(Parent(link)) / target).string());
}

void DeleteFiles(FileSystem& fs, std::span<const FileInfo> files) {
  ParallelFor(files.size(), [&](size_t i) { fs.Delete(files[i].path); });
}

void PruneFolders(FileSystem& fs, const std::string& folder) {
  if (IsLink(folder)) return;
  const std::optional<FileInfo> info = fs.Stat(folder);
  if (!info || !info->is_directory) return;
  for (const std::string& inner : ListBelow(fs, folder).folders) TryDelete(fs, inner);
  TryDelete(fs, folder);
}

}  // namespace lakepact::io
