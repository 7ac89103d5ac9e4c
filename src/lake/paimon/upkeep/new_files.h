#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lake/paimon/commit.h"
#include "support/io/cleanup.h"

namespace lakepact::upkeep {

/// The files that were written for one commit. Destroying it removes them, unless a snapshot refers
/// to them or may do so.
class NewFiles {
 public:
  explicit NewFiles(paimon::Store store) : store_(std::move(store)) {}
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() {
    for (const std::string& path : paths_) io::TryDelete(store_.fs(), path);
  }

  /// Thread-safe.
  void Add(std::string path) {
    const std::scoped_lock lock(mutex_);
    paths_.push_back(std::move(path));
  }

  void Keep() { paths_.clear(); }

  /// Returns the snapshot's id. Throws as `paimon::Commit` does.
  int64_t Commit(const paimon::TableSchema& schema, const paimon::CommitRequest& request) {
    try {
      const int64_t id = paimon::Commit(store_, schema, request).value().id;
      paths_.clear();
      return id;
    } catch (const Error& error) {
      if (error.code() == codes::kCommitUnknown) paths_.clear();
      throw;
    }
  }

 private:
  paimon::Store store_;
  std::mutex mutex_;
  std::vector<std::string> paths_;
};

}  // namespace lakepact::upkeep
