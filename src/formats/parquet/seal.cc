#include "formats/parquet/seal.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::datafile {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int64_t kBlockBytes = 16 << 10;
constexpr std::string_view kMark = "LPSEAL01";
constexpr std::string_view kParquetMagic = "PAR1";
// The footer's length and the magic.
constexpr int64_t kLastBytes = 8;
// What follows the blocks' checksums in a seal.
constexpr int64_t kSealEndBytes = sizeof(int64_t) + sizeof(uint32_t) + kMark.size();
// One read of this many bytes usually finds the footer and the seal.
constexpr int64_t kLikelyEnding = 64 << 10;

uint32_t Crc(std::string_view bytes, uint32_t so_far = 0) {
  return libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

template <typename T>
T Load(std::string_view bytes, size_t at) {
  T value{};
  std::memcpy(&value, bytes.data() + at, sizeof value);
  return value;
}

template <typename T>
void Store(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

int64_t BlocksIn(int64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

// `ending` is the rest of the file whose first bytes `sealer` has had, with all of its footer.
void InsertSeal(Sealer& sealer, std::string& ending) {
  const size_t last = ending.size() - kLastBytes;
  const size_t footer = last - Load<uint32_t>(ending, last);
  sealer.Add(std::string_view(ending).substr(0, footer));
  ending.insert(footer, sealer.Seal(std::string_view(ending).substr(footer)));
}

}  // namespace

void Sealer::Add(std::string_view bytes) {
  while (!bytes.empty()) {
    if (size_ % kBlockBytes == 0) checksums_.push_back(0);
    const std::string_view piece = bytes.substr(0, kBlockBytes - (size_ % kBlockBytes));
    checksums_.back() = Crc(piece, checksums_.back());
    size_ += std::ssize(piece);
    bytes.remove_prefix(piece.size());
  }
}

std::string Sealer::Seal(std::string_view tail) const {
  std::string seal;
  for (const uint32_t checksum : checksums_) Store(checksum, seal);
  Store(size_, seal);
  Store(Crc(tail, Crc(seal)), seal);
  return seal.append(kMark);
}

std::string WithSeal(std::string file) {
  Sealer sealer;
  InsertSeal(sealer, file);
  return file;
}

void SealingOutput::Write(std::string_view bytes) {
  if (holds_) {
    ending_ += bytes;
  } else {
    sealer_.Add(bytes);
    file_->Write(bytes);
  }
}

void SealingOutput::Close() {
  InsertSeal(sealer_, ending_);
  file_->Write(ending_);
  file_->Close();
}

// A file that is not Parquet is left for the Parquet library to refuse.
SealedFile::SealedFile(std::string path, std::shared_ptr<const InputFile> file)
    : path_(std::move(path)), file_(std::move(file)) {
  HoldLast(std::min(file_->size(), kLikelyEnding));
  if (std::ssize(ending_) >= kLastBytes && ending_.ends_with(kParquetMagic)) {
    const int64_t tail = kLastBytes + Load<uint32_t>(ending_, ending_.size() - kLastBytes);
    if (HoldLast(tail + kSealEndBytes)) {
      tail_size_ = tail;
      if (std::string_view(ending_).substr(0, ending_.size() - tail).ends_with(kMark)) ReadSeal();
    }
  }
  if (!has_seal()) ending_ = ending_.substr(ending_.size() - tail_size_);
}

bool SealedFile::HoldLast(int64_t count) {
  if (count > file_->size()) return false;
  if (count <= std::ssize(ending_)) return true;
  std::string more(count - ending_.size(), '\0');
  if (file_->ReadAt(file_->size() - count, more) != more.size()) Fail("its footer");
  ending_.insert(0, more);
  return true;
}

void SealedFile::ReadSeal() {
  const int64_t fixed = static_cast<int64_t>(tail_size_) + kSealEndBytes;
  const auto begin = Load<int64_t>(ending_, ending_.size() - fixed);
  if (begin <= 0 || begin > file_->size()) Fail("its footer");
  const int64_t table = BlocksIn(begin) * int64_t{sizeof(uint32_t)};
  if (begin + table + fixed != file_->size()) Fail("its footer");
  HoldLast(table + fixed);
  ending_ = ending_.substr(ending_.size() - table - fixed);
  const std::string_view ending = ending_;
  const size_t summed = table + sizeof(int64_t);
  if (Crc(ending.substr(table + kSealEndBytes), Crc(ending.substr(0, summed))) !=
      Load<uint32_t>(ending, summed)) {
    Fail("its footer");
  }
  checksums_.resize(BlocksIn(begin));
  std::memcpy(checksums_.data(), ending.data(), table);
}

size_t SealedFile::ReadAt(int64_t offset, std::span<char> out) const {
  if (offset >= file_->size()) return 0;
  out = out.first(std::min<int64_t>(std::ssize(out), file_->size() - offset));
  const int64_t held = file_->size() - std::ssize(ending_);
  const std::span<char> stored = out.first(std::clamp<int64_t>(held - offset, 0, std::ssize(out)));
  if (!stored.empty() && has_seal()) {
    ReadChecked(offset, stored);
  } else if (!stored.empty()) {
    if (const size_t count = file_->ReadAt(offset, stored); count < stored.size()) return count;
  }
  const std::span<char> rest = out.subspan(stored.size());
  if (!rest.empty()) ending_.copy(rest.data(), rest.size(), offset + stored.size() - held);
  return out.size();
}

void SealedFile::ReadChecked(int64_t offset, std::span<char> out) const {
  const int64_t begin = offset - (offset % kBlockBytes);
  const int64_t end = std::min(BlocksIn(offset + std::ssize(out)) * kBlockBytes,
                               file_->size() - std::ssize(ending_));
  const auto buffer = std::make_unique_for_overwrite<char[]>(end - begin);
  const std::string_view blocks(buffer.get(),
                                file_->ReadAt(begin, std::span(buffer.get(), end - begin)));
  if (std::ssize(blocks) != end - begin) Fail("its last part");
  for (int64_t at = begin; at < end; at += kBlockBytes) {
    const std::string_view block = blocks.substr(at - begin, kBlockBytes);
    if (Crc(block) == checksums_[at / kBlockBytes]) continue;
    Fail(fmt::format("the block of {} bytes at offset {}", block.size(), at));
  }
  blocks.copy(out.data(), out.size(), offset - begin);
}

void SealedFile::Fail(std::string_view part) const {
  throw Error(codes::kCorrupt,
              fmt::format("cannot read {}: {} is damaged, and fails its checksum", path_, part),
              "restore the file from a backup, or write its rows again from their source");
}

}  // namespace lakepact::datafile
