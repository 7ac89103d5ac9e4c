#pragma once

// A pack is an immutable file of compressed blocks, with an index from keys to the blocks. Finding
// a key takes at most two reads, however large the pack is.
//
// It begins with `LPK1` and three numbers: the count of blocks, the count of the index's pages, and
// a checksum. The size and the checksum of each block and each page follow, and then the blocks and
// the pages themselves. Those numbers have 32 bits. A block is a zstd frame. A page holds sorted
// numbers of 64 bits: the upper 40 of a key's hash, and a block's number. All are little-endian.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::table {

/// The hash by which a pack knows a key. Two keys may share one, so check what a block holds.
uint64_t PackKey(std::string_view key);

/// The text of a block. Throws Error with kCorrupt.
std::string DecompressBlock(std::string_view block);

/// Thread-safe. Throws Error with kNotFound if the file is missing, and with kCorrupt if a part
/// that it reads is damaged.
class Pack {
 public:
  Pack(FileSystem& fs, std::string path);

  size_t block_count() const { return block_count_; }

  /// The numbers of the blocks that may hold any of `keys`, in order.
  std::vector<size_t> Find(std::span<const uint64_t> keys) const;

  /// The blocks with these numbers, which are in order, still compressed.
  std::vector<std::string> Read(std::span<const size_t> numbers) const;

  /// The same for the block `first` and all after it.
  std::vector<std::string> ReadFrom(size_t first) const;

  /// The numbers of all its pages.
  std::vector<uint64_t> ReadIndex() const;

 private:
  struct Chunk {
    int64_t offset = 0;
    uint32_t size = 0;
    uint32_t checksum = 0;
  };

  std::string ReadBytes(int64_t offset, int64_t size) const;
  [[noreturn]] void ThrowDamaged() const;

  std::string path_;
  std::unique_ptr<InputFile> file_;
  /// The file's first bytes, which are all of a small one.
  std::string head_;
  size_t block_count_ = 0;
  /// The blocks, and then the pages.
  std::vector<Chunk> chunks_;
};

class PackBuilder {
 public:
  /// Adds a block.
  void Add(std::string_view text, std::span<const uint64_t> keys);

  /// Puts the blocks of `older` before its own, without decompressing them. Throws as `Pack` does.
  void Prepend(const Pack& older);

  bool empty() const { return blocks_.empty(); }
  /// About the size of the file.
  int64_t bytes() const { return bytes_; }

  std::string Finish() &&;

 private:
  std::vector<std::string> blocks_;
  std::vector<uint64_t> index_;
  int64_t bytes_ = 0;
};

struct PackFile {
  std::string name;
  int64_t bytes = 0;

  friend bool operator==(const PackFile&, const PackFile&) = default;
};

/// No pack is merged beyond this size, which bounds the memory and the time of a merge.
inline constexpr int64_t kLargestPack = 16 << 20;

/// Moves the last of `packs`, which lie in `folder` and are oldest first, into `newest` while they
/// are small beside it. So the number of packs, and how often a block is copied, grow only with the
/// logarithm of their size, up to `largest`. Throws as `Pack` does.
void MergeSmallPacks(FileSystem& fs, const std::string& folder, std::vector<PackFile>& packs,
                     PackBuilder& newest, int64_t largest = kLargestPack);

}  // namespace lakepact::table
