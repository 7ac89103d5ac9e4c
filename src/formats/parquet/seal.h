#pragma once

// Parquet's own checksums cover neither page headers nor the footer. So a file that lakepact writes
// also has a seal, with a checksum for every byte. It lies between the last page and the footer,
// where other readers do not look, and a program that copies the rows leaves it behind:
//
//   the CRC-32 of each 16 KiB before the seal     4 bytes each
//   the offset of the seal                        8 bytes
//   the CRC-32 of the above and of the footer     4 bytes
//   "LPSEAL01"
//
// Numbers are little-endian.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::datafile {

/// Makes the seal of one file.
class Sealer {
 public:
  /// Takes the next of the bytes that precede the footer.
  void Add(std::string_view bytes);
  /// What goes between those bytes and `tail`, which is the footer with its length and `PAR1`.
  std::string Seal(std::string_view tail) const;

 private:
  std::vector<uint32_t> checksums_;
  int64_t size_ = 0;
};

/// A whole Parquet file that has no seal, with one.
std::string WithSeal(std::string file);

/// Seals a file that another Parquet writer streams.
class SealingOutput final : public OutputFile {
 public:
  explicit SealingOutput(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  /// Call it before the footer is written. What follows waits in memory until `Close`.
  void ExpectFooter() { holds_ = true; }

  void Write(std::string_view bytes) override;
  void Close() override;

 private:
  std::unique_ptr<OutputFile> file_;
  Sealer sealer_;
  bool holds_ = false;
  std::string ending_;
};

/// A Parquet file whose bytes are checked against its seal, if it has one, as they are read. The
/// constructor and `ReadAt` throw Error with kCorrupt, naming the file, for bytes that fail.
class SealedFile final : public InputFile {
 public:
  SealedFile(std::string path, std::shared_ptr<const InputFile> file);

  bool has_seal() const { return !checksums_.empty(); }
  /// The size of the footer with what follows it, which is held in memory. 0 if there is none.
  size_t tail_size() const { return tail_size_; }

  int64_t size() const override { return file_->size(); }
  size_t ReadAt(int64_t offset, std::span<char> out) const override;

 private:
  /// Extends `ending_` to the file's last `count` bytes, if it has that many.
  bool HoldLast(int64_t count);
  void ReadSeal();
  void ReadChecked(int64_t offset, std::span<char> out) const;
  [[noreturn]] void Fail(std::string_view part) const;

  std::string path_;
  std::shared_ptr<const InputFile> file_;
  /// The seal and the tail.
  std::string ending_;
  size_t tail_size_ = 0;
  std::vector<uint32_t> checksums_;
};

}  // namespace lakepact::datafile
