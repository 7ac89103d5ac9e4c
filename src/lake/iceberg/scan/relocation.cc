#include "lake/iceberg/scan/relocation.h"

#include <algorithm>
#include <optional>

#include "support/io/path.h"

namespace lakepact::iceberg {
namespace {

std::optional<std::string> Rebase(std::string_view path, std::string_view from,
                                  std::string_view to) {
  if (from.empty() || !path.starts_with(from)) return std::nullopt;
  path.remove_prefix(from.size());
  if (!path.empty() && !path.starts_with('/')) return std::nullopt;
  return std::string(to).append(path);
}

}  // namespace

RelocatedFileSystem::RelocatedFileSystem(FileSystem& base, const TableMetadata& metadata,
                                         std::string_view folder)
    : base_(base), folder_(folder), old_location_(io::StripFileScheme(metadata.location)) {
  while (old_location_.ends_with('/')) old_location_.pop_back();
  for (const Snapshot& snapshot : metadata.snapshots) {
    const std::string_view parent = io::Parent(io::StripFileScheme(snapshot.manifest_list));
    if (io::BaseName(parent) == "metadata" &&
        !std::ranges::contains(old_folders_, io::Parent(parent))) {
      old_folders_.emplace_back(io::Parent(parent));
    }
  }
  if (old_folders_.empty()) old_folders_.push_back(old_location_);
}

std::string RelocatedFileSystem::Locate(std::string_view stored) const {
  const std::string_view path = io::StripFileScheme(stored);
  for (const std::string& old : old_folders_) {
    if (auto moved = Rebase(path, old, folder_)) return *std::move(moved);
  }
  if (auto moved = Rebase(path, old_location_, folder_); moved && base_.Stat(*moved)) {
    return *std::move(moved);
  }
  for (std::string_view from : old_folders_) {
    for (std::string_view to = folder_; from.size() > 1 && to.size() > 1;) {
      from = io::Parent(from);
      to = io::Parent(to);
      if (auto moved = Rebase(path, from, to)) {
        if (base_.Stat(*moved)) return *std::move(moved);
        break;
      }
    }
  }
  return std::string(stored);
}

std::optional<FileInfo> RelocatedFileSystem::Stat(std::string_view path) {
  std::optional<FileInfo> info = base_.Stat(Locate(path));
  if (info) info->path = path;
  return info;
}

std::vector<FileInfo> RelocatedFileSystem::List(std::string_view directory) {
  std::vector<FileInfo> entries = base_.List(Locate(directory));
  for (FileInfo& entry : entries) entry.path = io::Join(directory, io::BaseName(entry.path));
  return entries;
}

}  // namespace lakepact::iceberg
