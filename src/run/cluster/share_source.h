#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "run/cluster/executor.h"
#include "run/cluster/share.h"
#include "sources/files/file_source.h"

namespace lakepact::distributed {

/// A task's rows, with the inputs and the numbers that they have in the whole source.
class ShareSource final : public source::Source {
 public:
  /// The arguments outlive it.
  ShareSource(const Executor& executor, const Share& share);

  /// Those of other tasks are blank.
  const std::vector<source::Input>& inputs() const override { return inputs_; }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return own_->Fingerprint(); }

  /// For a share of files: each part is an input of this.
  source::FileSource& files() { return dynamic_cast<source::FileSource&>(*own_); }
  /// Call it when no scan is running.
  ReaderNotes notes() const;

 private:
  void OpenFiles(FileSystem& fs);

  const Share& share_;
  std::vector<source::Input> inputs_;
  std::mutex mutex_;
  ReaderNotes notes_;
  std::unique_ptr<FileSystem> fs_;
  std::unique_ptr<source::Source> own_;
};

}  // namespace lakepact::distributed
