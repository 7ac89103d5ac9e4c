#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "lakepact/file_system.h"

namespace lakepact::io {
class SpillFile;
}

namespace lakepact::table {

/// Notes which files are deleted through it. If it `pretends`, it keeps every change to itself and
/// leaves `base` alone, so that a dry run is the real operation. The bytes that it has pretended to
/// write lie in one encrypted spill file.
class TrialFileSystem final : public FileSystem {
 public:
  TrialFileSystem(FileSystem& base, bool pretends) : base_(base), pretends_(pretends) {}

  bool is_dry_run() const override { return pretends_; }

  /// The sizes of the deleted files that it did not create itself, by absolute path.
  const std::map<std::string, int64_t>& deleted() const { return deleted_; }

  std::optional<FileInfo> Stat(std::string_view path) override;
  std::vector<FileInfo> List(std::string_view directory) override;
  std::vector<std::string> ListNames(std::string_view directory) override;
  std::vector<FileInfo> ListStartingWith(std::string_view directory,
                                         std::string_view start) override;
  std::unique_ptr<InputFile> Open(std::string_view path) override;
  std::unique_ptr<OutputFile> Create(std::string_view path) override;
  void Put(std::string_view path, std::string_view bytes) override;
  bool PutIfAbsent(std::string_view path, std::string_view bytes) override;
  void Delete(std::string_view path) override;

 private:
  class HeldFile;
  class HeldOutput;

  void NoteWrite(std::string_view path);
  /// What it has changed directly in `directory`, by name; nullopt for a deleted file.
  std::map<std::string, std::optional<FileInfo>> ChangesIn(std::string_view directory);
  /// `files`, which `base` lists, with the changes to the names that begin with `start`.
  std::vector<FileInfo> WithChanges(std::vector<FileInfo> files, std::string_view directory,
                                    std::string_view start);

  FileSystem& base_;
  bool pretends_;
  std::recursive_mutex mutex_;
  std::map<std::string, int64_t> deleted_;
  std::set<std::string> created_;
  std::shared_ptr<io::SpillFile> spill_;
  /// The pretended content of files; null for a deleted one.
  std::map<std::string, std::shared_ptr<const HeldFile>> changed_;
};

}  // namespace lakepact::table
