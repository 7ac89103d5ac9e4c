#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "formats/format.h"
#include "lake/write/writer.h"
#include "sinks/files/file_store.h"
#include "sinks/merge/sorted_rows.h"

namespace lakepact::sink {

/// The rows that a target of files remembers and hides from its readers. They lie beside the
/// store's records, in a file that is named after the commit which wrote it. So the file counts
/// exactly if that commit took place.
class RememberedFile {
 public:
  /// `store` must outlive it.
  RememberedFile(const FileStore& store, formats::Format format, std::vector<DataField> fields);
  RememberedFile(const RememberedFile&) = delete;
  RememberedFile& operator=(const RememberedFile&) = delete;
  ~RememberedFile();

  void Read(const table::Consumer& consume) const;

  /// Has the next commit replace the rows.
  void Stage(const lsm::RunStream& rows) const;

  /// Runs the store's commit. If that fails its outcome may be unknown, so the staged rows stay for
  /// the next holder of the lock to judge.
  void Commit(const std::function<void()>& commit);

 private:
  std::string PathOf(int64_t commit) const;
  /// Removes all files but the current one, and returns its commit, or 0.
  int64_t Settle() const;

  const FileStore& store_;
  formats::Format format_;
  std::vector<DataField> fields_;
  int64_t current_;
  bool in_doubt_ = false;
};

}  // namespace lakepact::sink
