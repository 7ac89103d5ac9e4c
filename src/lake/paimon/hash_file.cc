#include "lake/paimon/hash_file.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <optional>
#include <utility>

#include "lake/paimon/store.h"
#include "support/base/ids.h"

namespace lakepact::paimon {
namespace {

constexpr std::string_view kChecksumMark = "-crc";

std::string ChecksumSuffix(std::string_view hashes) {
  return fmt::format("{}{:08x}", kChecksumMark, libdeflate_crc32(0, hashes.data(), hashes.size()));
}

// Empty if the name has none.
std::string_view SuffixOf(const IndexEntry& file) {
  const size_t mark = file.file_name.rfind(kChecksumMark);
  return mark == std::string::npos ? std::string_view()
                                   : std::string_view(file.file_name).substr(mark);
}

std::string NewName(std::string_view suffix) {
  return fmt::format("index-{}-0{}", NewUuid(), suffix);
}

// Nullopt unless the newest snapshot has a file for that bucket which only added hashes.
std::optional<std::string> ReadFromSuccessor(const Store& store, const IndexEntry& file) {
  const std::optional<Snapshot> latest = store.LatestSnapshot();
  if (!latest) return std::nullopt;
  for (const IndexEntry& later : ReadIndex(store, *latest)) {
    if (later.partition != file.partition || later.bucket != file.bucket) continue;
    const std::optional<std::string> hashes = store.fs().ReadIfExists(IndexFilePath(store, later));
    if (hashes && IsBeginningOf(file, *hashes)) return hashes->substr(0, file.file_size);
  }
  return std::nullopt;
}

}  // namespace

IndexEntry NewHashIndexEntry(std::string partition, int bucket, std::string_view hashes) {
  return {.partition = std::move(partition),
          .bucket = bucket,
          .type = std::string(kHashIndex),
          .file_name = NewName(ChecksumSuffix(hashes)),
          .file_size = std::ssize(hashes),
          .row_count = static_cast<int64_t>(hashes.size() / sizeof(int32_t))};
}

std::string NameForCopy(const IndexEntry& file) { return NewName(SuffixOf(file)); }

bool HasChecksum(const IndexEntry& file) { return !SuffixOf(file).empty(); }

bool IsBeginningOf(const IndexEntry& file, std::string_view hashes) {
  return file.file_size >= 0 && file.file_size <= std::ssize(hashes) &&
         SuffixOf(file) == ChecksumSuffix(hashes.substr(0, file.file_size));
}

std::string ReadHashFile(const Store& store, const IndexEntry& file) {
  const std::string path = IndexFilePath(store, file);
  std::optional<std::string> hashes = store.fs().ReadIfExists(path);
  if (!hashes) hashes = ReadFromSuccessor(store, file);
  if (!hashes) throw HashIndexError(codes::kNotFound, path, "is missing");
  if (std::ssize(*hashes) != file.file_size || hashes->size() % sizeof(int32_t) != 0) {
    throw HashIndexError(codes::kCorrupt, path,
                         fmt::format("has {} bytes, not {}", hashes->size(), file.file_size));
  }
  if (HasChecksum(file) && SuffixOf(file) != ChecksumSuffix(*hashes)) {
    throw HashIndexError(codes::kCorrupt, path, "is damaged: it fails its checksum");
  }
  return *std::move(hashes);
}

Error HashIndexError(Code code, std::string_view path, std::string_view problem) {
  return {code, fmt::format("the hash index {} {}", path, problem),
          "rebuild it with: lakepact table repair"};
}

}  // namespace lakepact::paimon
