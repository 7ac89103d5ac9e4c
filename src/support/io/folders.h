#pragma once

// Whole folders, on the local disk or in an object store.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::io {

/// All that lies below a folder, at any depth.
struct FolderContents {
  std::vector<FileInfo> files;
  /// Each comes after those inside it.
  std::vector<std::string> folders;
  /// Symbolic links, which are never followed.
  std::vector<std::string> links;
};

FolderContents ListBelow(FileSystem& fs, const std::string& folder);

/// Whether the path's last part is a symbolic link.
bool IsLink(std::string_view path);

/// Where a symbolic link leads.
std::string LinkTarget(const std::string& link);

/// Several at a time, in any order.
void DeleteFiles(FileSystem& fs, std::span<const FileInfo> files);

/// Removes the folder and those in it, as far as they hold no file. Leaves links alone.
void PruneFolders(FileSystem& fs, const std::string& folder);

/// Makes the additions to a local folder, and the deletions from it, durable. An object store needs
/// no such step.
void SyncFolder(const std::string& folder);

/// Renames a local folder, atomically and durably. `to` must be absent or an empty folder. Throws
/// Error with kIo.
void MoveLocalFolder(const std::string& from, const std::string& to);

}  // namespace lakepact::io
