#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/journal/checkpoint_files.h"
#include "lake/write/commit.h"
#include "lakepact/file_system.h"

namespace lakepact::sink {

/// The runs that have committed to the files at `path`, oldest first. It takes no lock, so it may
/// miss the newest unless the caller has a `FileStore`.
std::vector<table::CommittedRun> ReadFileRuns(const std::string& path);

/// One of those runs by its id, and the newest of them.
std::optional<table::CommittedRun> ReadFileRun(const std::string& path, const std::string& id);
std::optional<table::CommittedRun> ReadNewestFileRun(const std::string& path);

table::CheckpointFiles CheckpointsOfFiles(const std::string& path);

struct LastFileRun {
  table::RunIdentity run;
  /// As `FileStore::columns`.
  std::string columns;
};

/// The run that wrote what lies at `path`; nullopt if none did. It takes no lock.
std::optional<LastFileRun> ReadLastFileRun(const std::string& path);

/// Replaces a local file or folder in one step, and remembers the runs that did so. Its lock, its
/// records and the next content lie in the hidden folder `.NAME.lakepact` beside it.
///
/// A record is written before the step, with the inode of the new content. So whoever holds the
/// lock after a crash can tell whether the step was taken. Throws Error with kIo.
class FileStore {
 public:
  /// Takes the lock, calling `on_wait` while another process has it. If `trial`
  /// `is_dry_run`, the store takes no lock, keeps no record, and changes files only there.
  FileStore(const std::string& path, const std::function<void()>& on_wait,
            FileSystem& trial = LocalFileSystem());
  FileStore(const FileStore&) = delete;
  FileStore& operator=(const FileStore&) = delete;
  /// Leaves nothing behind if there has been no commit.
  ~FileStore();

  /// Where its content is read and staged.
  FileSystem& fs() const { return fs_; }
  /// With its symbolic links resolved.
  const std::string& path() const { return path_; }
  /// Where to build the next content.
  const std::string& staged() const { return staged_; }
  int64_t commits() const { return commits_; }
  /// What the last commit said of its columns.
  const std::string& columns() const { return columns_; }

  std::optional<table::CommittedRun> FindRun(const std::string& id) const;

  /// Passes the record of each run through `edit`, which says whether it changed the note or the
  /// properties. Returns how many it changed. A `dry_run` stores nothing.
  int64_t EditRuns(const std::function<bool(table::CommittedRun&)>& edit, bool dry_run) const;

  /// Takes a file below `path` into the staged folder unchanged.
  void Keep(const std::string& relative);
  /// The files that `Keep` has taken, by their whole paths.
  const std::set<std::string>& kept() const { return kept_; }
  /// Creates the staged folder, if no file has.
  void StageFolder() const;

  /// Puts the staged content in place, durably. Throws Error with kCommitUnknown if it is in
  /// place but may not be durable.
  void Commit(const table::CommitOptions& options, const std::string& columns);

 private:
  class Lock {
   public:
    Lock(const std::string& folder, const std::function<void()>& on_wait);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    int fd_ = -1;
  };

  void Settle();
  void PretendCommit();

  FileSystem& fs_;
  std::string path_;
  std::string home_;
  std::string staged_;
  /// The folders above `home_` that did not exist, innermost first.
  std::vector<std::string> missing_folders_;
  std::optional<Lock> lock_;
  std::set<std::string> kept_;
  int64_t commits_ = 0;
  std::string columns_;
};

}  // namespace lakepact::sink
