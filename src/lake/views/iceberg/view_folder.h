#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/iceberg/snapshot_json.h"
#include "lakepact/file_system.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// What a view's folder held at one moment.
struct Listing {
  /// The N of each `vN.metadata.json`, ascending.
  std::vector<int64_t> versions;
  /// Manifest lists, manifests and delete files.
  std::vector<std::string> files;
  /// A metadata file with another kind of name, which only another Iceberg writer makes.
  std::optional<std::string> foreign_file;

  /// 0 if there is no version.
  int64_t newest() const { return versions.empty() ? 0 : versions.back(); }
};

/// The `metadata` folder of a view.
class ViewFolder {
 public:
  /// `fs` must outlive the folder. `path` is absolute.
  ViewFolder(FileSystem& fs, std::string path) : fs_(&fs), path_(std::move(path)) {}

  FileSystem& fs() const { return *fs_; }
  const std::string& path() const { return path_; }
  std::string VersionPath(int64_t version) const;
  std::string HintPath() const;
  /// Of the note that names the delete files which are waiting to be deleted.
  std::string RetiredPath() const;

  /// URIs for new files. Their names hold the sequence number of the snapshot that makes them,
  /// which `GenerationOf` gives back.
  std::string NewListUri(int64_t generation) const;
  std::string NewManifestUri(int64_t generation, size_t number) const;
  /// Lacks the extension.
  std::string NewDeleteStem(int64_t generation) const;

  Listing List() const;
  /// The last of the versions that follow `version` without a gap. Nullopt if that one is gone.
  std::optional<int64_t> NewestFrom(int64_t version) const;
  /// Nullopt if it is gone.
  std::optional<iceberg::TableMetadata> Read(
      int64_t version, iceberg::History history = iceberg::History::kAll) const;

  /// Writes `version-hint.text`, unless it says so already. Returns whether it wrote.
  bool SetHint(int64_t version) const;

 private:
  FileSystem* fs_;
  std::string path_;
};

/// Nullopt for a file that lakepact did not name.
std::optional<int64_t> GenerationOf(std::string_view file_name);

/// Whether `NewDeleteStem` has named the file.
bool IsDeleteFile(std::string_view file_name);

}  // namespace lakepact::publish
