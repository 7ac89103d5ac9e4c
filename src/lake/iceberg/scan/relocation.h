#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::iceberg {

/// Finds the files of a moved table by the paths that they had before.
class RelocatedFileSystem final : public FileSystem {
 public:
  /// `folder` is where the table is now. `base` must outlive this.
  RelocatedFileSystem(FileSystem& base, const TableMetadata& metadata, std::string_view folder);

  /// A file outside the table's folder is looked for at the same place relative to it, since a
  /// whole warehouse may have moved. Failing that, its path stays as it is.
  std::string Locate(std::string_view stored) const;

  std::optional<FileInfo> Stat(std::string_view path) override;
  std::vector<FileInfo> List(std::string_view directory) override;
  std::vector<std::string> ListNames(std::string_view directory) override {
    return base_.ListNames(Locate(directory));
  }
  std::unique_ptr<InputFile> Open(std::string_view path) override {
    return base_.Open(Locate(path));
  }
  std::unique_ptr<OutputFile> Create(std::string_view path) override {
    return base_.Create(Locate(path));
  }
  void Put(std::string_view path, std::string_view bytes) override {
    base_.Put(Locate(path), bytes);
  }
  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    return base_.PutIfAbsent(Locate(path), bytes);
  }
  void Delete(std::string_view path) override { base_.Delete(Locate(path)); }

 private:
  FileSystem& base_;
  std::string folder_;
  std::string old_location_;
  /// Where the metadata folder was, which need not be the recorded location.
  std::vector<std::string> old_folders_;
};

}  // namespace lakepact::iceberg
