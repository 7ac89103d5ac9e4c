#include "lake/journal/pack.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <xxhash.h>
#include <zstd.h>
#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kPackMagic = "LPK1";
constexpr int64_t kPackHeaderBytes = 16;
constexpr int64_t kPackHeadBytes = 32 << 10;
constexpr size_t kKeysPerPage = 512;
// The bits of an index entry that hold the block's number.
constexpr uint64_t kBlockBits = (uint64_t{1} << 24) - 1;

uint32_t PackChecksum(std::string_view bytes, uint32_t seed = 0) {
  return libdeflate_crc32(seed, bytes.data(), bytes.size());
}

uint32_t WordAt(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

void AppendWord(size_t value, std::string& bytes) {
  const auto word = static_cast<uint32_t>(value);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

size_t PageOfKey(uint64_t key, size_t pages) { return ((key >> 32) * pages) >> 32; }

void AppendIndexEntries(std::string_view page, std::vector<uint64_t>& index) {
  const size_t count = page.size() / sizeof(uint64_t);
  if (count == 0) return;
  index.resize(index.size() + count);
  std::memcpy(&index[index.size() - count], page.data(), count * sizeof(uint64_t));
}

void SortAndDropRepeats(std::vector<size_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
}

}  // namespace

uint64_t PackKey(std::string_view key) { return XXH3_64bits(key.data(), key.size()) & ~kBlockBits; }

std::string DecompressBlock(std::string_view block) {
  const uint64_t size = ZSTD_getFrameContentSize(block.data(), block.size());
  if (size <= UINT32_MAX) {
    std::string text(size, '\0');
    if (ZSTD_decompress(text.data(), size, block.data(), block.size()) == size) return text;
  }
  throw Error(codes::kCorrupt, "a block of a pack cannot be decompressed");
}

Pack::Pack(FileSystem& fs, std::string path) : path_(std::move(path)), file_(fs.Open(path_)) {
  head_ = ReadBytes(0, std::min(file_->size(), kPackHeadBytes));
  const std::string header = ReadBytes(0, kPackHeaderBytes);
  block_count_ = WordAt(header, 4);
  const int64_t pages = WordAt(header, 8);
  const std::string sizes =
      ReadBytes(kPackHeaderBytes, (static_cast<int64_t>(block_count_) + pages) * 8);
  if (!header.starts_with(kPackMagic) || pages == 0 ||
      PackChecksum(sizes, PackChecksum(header.substr(0, 12))) != WordAt(header, 12)) {
    ThrowDamaged();
  }
  chunks_.reserve(sizes.size() / 8);
  int64_t offset = kPackHeaderBytes + std::ssize(sizes);
  for (size_t at = 0; at < sizes.size(); at += 8) {
    chunks_.push_back({offset, WordAt(sizes, at), WordAt(sizes, at + 4)});
    offset += chunks_.back().size;
  }
}

std::vector<size_t> Pack::Find(std::span<const uint64_t> keys) const {
  std::vector<size_t> pages;
  pages.reserve(keys.size());
  for (const uint64_t key : keys) {
    pages.push_back(block_count_ + PageOfKey(key, chunks_.size() - block_count_));
  }
  SortAndDropRepeats(pages);
  std::vector<uint64_t> index;
  for (const std::string& page : Read(pages)) AppendIndexEntries(page, index);
  std::vector<size_t> blocks;
  for (const uint64_t key : keys) {
    for (auto entry = std::ranges::lower_bound(index, key);
         entry != index.end() && (*entry & ~kBlockBits) == key; ++entry) {
      blocks.push_back(*entry & kBlockBits);
    }
  }
  SortAndDropRepeats(blocks);
  return blocks;
}

// Chunks that lie close together are read at once, which saves requests to an object store.
std::vector<std::string> Pack::Read(std::span<const size_t> numbers) const {
  const auto end_of = [&](size_t i) { return chunks_.at(i).offset + chunks_.at(i).size; };
  std::vector<std::string> read;
  read.reserve(numbers.size());
  while (!numbers.empty()) {
    size_t count = 1;
    while (count < numbers.size() &&
           chunks_.at(numbers[count]).offset - end_of(numbers[count - 1]) <= kPackHeadBytes) {
      ++count;
    }
    const int64_t start = chunks_.at(numbers.front()).offset;
    const std::string bytes = ReadBytes(start, end_of(numbers[count - 1]) - start);
    for (const size_t number : numbers.first(count)) {
      const Chunk& chunk = chunks_[number];
      read.push_back(bytes.substr(chunk.offset - start, chunk.size));
      if (PackChecksum(read.back()) != chunk.checksum) ThrowDamaged();
    }
    numbers = numbers.subspan(count);
  }
  return read;
}

std::vector<std::string> Pack::ReadFrom(size_t first) const {
  return Read(std::vector(std::from_range, std::views::iota(first, block_count_)));
}

std::vector<uint64_t> Pack::ReadIndex() const {
  const std::vector pages(std::from_range, std::views::iota(block_count_, chunks_.size()));
  std::vector<uint64_t> index;
  for (const std::string& page : Read(pages)) AppendIndexEntries(page, index);
  return index;
}

std::string Pack::ReadBytes(int64_t offset, int64_t size) const {
  if (offset + size <= std::ssize(head_)) return head_.substr(offset, size);
  if (offset + size > file_->size()) ThrowDamaged();
  std::string bytes(size, '\0');
  if (file_->ReadAt(offset, bytes) != bytes.size()) ThrowDamaged();
  return bytes;
}

void Pack::ThrowDamaged() const {
  throw Error(codes::kCorrupt, fmt::format("{} is damaged", path_));
}

void PackBuilder::Add(std::string_view text, std::span<const uint64_t> keys) {
  constexpr int kLevel = 6;
  std::string block(ZSTD_compressBound(text.size()), '\0');
  const size_t size = ZSTD_compress(block.data(), block.size(), text.data(), text.size(), kLevel);
  if (ZSTD_isError(size) != 0) throw Error(codes::kInternal, ZSTD_getErrorName(size));
  for (const uint64_t key : keys) index_.push_back(key | blocks_.size());
  blocks_.push_back(block.substr(0, size));
  bytes_ += static_cast<int64_t>(size + keys.size_bytes());
}

void PackBuilder::Prepend(const Pack& older) {
  std::vector<std::string> blocks = older.ReadFrom(0);
  const std::vector<uint64_t> index = older.ReadIndex();
  for (uint64_t& entry : index_) entry += blocks.size();
  index_.append_range(index);
  bytes_ += static_cast<int64_t>(index.size() * sizeof(uint64_t));
  for (const std::string& block : blocks) bytes_ += std::ssize(block);
  blocks_.insert_range(blocks_.begin(), std::views::as_rvalue(blocks));
}

std::string PackBuilder::Finish() && {
  std::ranges::sort(index_);
  index_.erase(std::ranges::unique(index_).begin(), index_.end());
  const size_t blocks = blocks_.size();
  const size_t pages = index_.size() / kKeysPerPage + 1;
  std::vector<std::string> chunks = std::move(blocks_);
  chunks.resize(blocks + pages);
  for (const uint64_t& entry : index_) {
    chunks[blocks + PageOfKey(entry, pages)].append(reinterpret_cast<const char*>(&entry),
                                                    sizeof entry);
  }
  std::string sizes;
  for (const std::string& chunk : chunks) {
    AppendWord(chunk.size(), sizes);
    AppendWord(PackChecksum(chunk), sizes);
  }
  std::string file(kPackMagic);
  AppendWord(blocks, file);
  AppendWord(pages, file);
  AppendWord(PackChecksum(sizes, PackChecksum(file)), file);
  file.reserve(file.size() + sizes.size() + bytes_);
  file += sizes;
  for (const std::string& chunk : chunks) file += chunk;
  return file;
}

void MergeSmallPacks(FileSystem& fs, const std::string& folder, std::vector<PackFile>& packs,
                     PackBuilder& newest, int64_t largest) {
  // Copying this much costs less than having one more file to look into.
  constexpr int64_t kSmall = 256 << 10;
  while (!packs.empty() && packs.back().bytes <= std::max(kSmall, 2 * newest.bytes()) &&
         packs.back().bytes + newest.bytes() <= largest) {
    newest.Prepend(Pack(fs, io::Join(folder, packs.back().name)));
    packs.pop_back();
  }
}

}  // namespace lakepact::table
