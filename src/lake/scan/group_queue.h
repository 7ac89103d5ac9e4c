#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "formats/datafile/reader.h"

namespace lakepact::scan {

/// An open file, whose groups of rows can be read on any threads.
struct FileGroups {
  size_t count = 0;
  std::function<std::unique_ptr<datafile::BatchStream>(size_t)> read;

  /// `file` is used as `datafile::Reader` is.
  template <typename File>
  static FileGroups Of(const File& file) {
    return {file.group_count(), [file](size_t group) { return file.ReadGroup(group); }};
  }
};

/// Hands the groups of some files to threads, in order. No more files are open than there are
/// threads. Thread-safe.
class GroupQueue {
 public:
  /// `open` is called once for each index below `files`, on the readers' threads.
  GroupQueue(size_t files, std::function<FileGroups(size_t)> open)
      : files_(files), open_(std::move(open)) {}

  /// One thread's place.
  struct Cursor {
    size_t file = 0;
    std::unique_ptr<datafile::BatchStream> stream;
  };

  /// The next batch, which is of `cursor.file`, or nullopt at the end.
  std::optional<datafile::Batch> Next(Cursor& cursor);

 private:
  struct OpenFile {
    size_t index = 0;
    FileGroups groups;
    size_t next_group = 0;
  };

  bool Advance(Cursor& cursor);
  void OpenNextFile(std::unique_lock<std::mutex>& lock);

  size_t files_;
  std::function<FileGroups(size_t)> open_;
  std::mutex mutex_;
  std::condition_variable opened_;
  /// Each has groups left.
  std::deque<std::shared_ptr<OpenFile>> ready_;
  size_t next_file_ = 0;
  int opening_ = 0;
};

}  // namespace lakepact::scan
