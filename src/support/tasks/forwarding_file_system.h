#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::distributed {

/// A base for one that changes a few of another's methods.
class ForwardingFileSystem : public FileSystem {
 public:
  /// `base` must outlive it.
  explicit ForwardingFileSystem(FileSystem& base) : base_(base) {}

  std::optional<FileInfo> Stat(std::string_view path) override { return base_.Stat(path); }
  std::vector<FileInfo> List(std::string_view directory) override { return base_.List(directory); }
  std::vector<std::string> ListNames(std::string_view directory) override {
    return base_.ListNames(directory);
  }
  std::vector<FileInfo> ListStartingWith(std::string_view directory,
                                         std::string_view start) override {
    return base_.ListStartingWith(directory, start);
  }
  std::unique_ptr<InputFile> Open(std::string_view path) override { return base_.Open(path); }
  std::unique_ptr<OutputFile> Create(std::string_view path) override { return base_.Create(path); }
  void Put(std::string_view path, std::string_view bytes) override { base_.Put(path, bytes); }
  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    return base_.PutIfAbsent(path, bytes);
  }
  void Delete(std::string_view path) override { base_.Delete(path); }

 protected:
  FileSystem& base() const { return base_; }

 private:
  FileSystem& base_;
};

}  // namespace lakepact::distributed
