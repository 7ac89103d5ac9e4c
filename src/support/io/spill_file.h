#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>

namespace lakepact::io {

using SpillKey = std::array<unsigned char, 32>;

/// From a cryptographic source. Throws Error with kInternal if there is none.
SpillKey NewSpillKey();

/// A new folder in `TMPDIR` that only its owner can enter, for a library that names its own files.
/// It is removed with all that it holds.
class SpillFolder {
 public:
  SpillFolder();
  SpillFolder(const SpillFolder&) = delete;
  SpillFolder& operator=(const SpillFolder&) = delete;
  ~SpillFolder();

  /// If the folder could not be made, this is a path that cannot be created. So only work that
  /// really spills fails.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Scratch space on the local disk, encrypted under a key of its own that is never stored. It has
/// no name, so it goes when the process does, however that ends. Thread-safe. Throws Error with
/// kIo.
class SpillFile {
 public:
  SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  /// Returns the offset at which the bytes lie.
  int64_t Append(std::span<const std::byte> bytes);
  void Read(int64_t offset, std::span<std::byte> out) const;

 private:
  SpillKey key_ = NewSpillKey();
  int fd_;
  std::atomic<int64_t> size_ = 0;
};

}  // namespace lakepact::io
