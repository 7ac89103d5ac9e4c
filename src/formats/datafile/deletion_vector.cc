#include "formats/datafile/deletion_vector.h"

#include <fmt/format.h>
#include <zlib.h>
#include <bit>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::datafile {
namespace {

constexpr std::string_view kMagic32 = "\x5E\x43\xF2\xD0";
constexpr std::string_view kMagic64 = "\xD1\xD3\x39\x64";
// The size of the length, of the magic number and of the checksum.
constexpr size_t kWord = 4;

static_assert(std::endian::native == std::endian::little);

[[noreturn]] void FailVector(std::string_view path, std::string_view problem) {
  throw Error(codes::kCorrupt, fmt::format("{} is corrupt: a deletion vector {}", path, problem));
}

std::string BigEndian(uint32_t value) {
  value = std::byteswap(value);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string Checksum(std::string_view bytes) {
  return BigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

// Takes the parts of a bitmap from the front of its bytes.
class BitmapParser {
 public:
  BitmapParser(std::string_view bytes, std::string_view path) : bytes_(bytes), path_(path) {}

  RowPositions Parse32() {
    RowPositions positions(Part());
    Require(bytes_.empty());
    return positions;
  }

  // The library's own parser checks neither the parts' content nor their order.
  RowPositions Parse64() {
    const std::string_view whole = bytes_;
    int64_t previous = -1;
    for (auto parts = Number<uint64_t>(); parts > 0; --parts) {
      const auto high_bits = Number<int32_t>();
      Require(high_bits > std::exchange(previous, high_bits));
      Part();
    }
    Require(bytes_.empty());
    RowPositions positions = RowPositions::readSafe(whole.data(), whole.size());
    positions.shrinkToFit();  // Drops empty parts, on which an iterator's seek would stop.
    return positions;
  }

 private:
  void Require(bool condition) const {
    if (!condition) FailVector(path_, "is not a valid Roaring bitmap");
  }

  template <typename T>
  T Number() {
    T value{};
    Require(bytes_.size() >= sizeof value);
    bytes_.remove_prefix(bytes_.copy(reinterpret_cast<char*>(&value), sizeof value));
    return value;
  }

  roaring::Roaring Part() {
    namespace api = roaring::api;
    const size_t size = api::roaring_bitmap_portable_deserialize_size(bytes_.data(), bytes_.size());
    auto* const bitmap =
        api::roaring_bitmap_portable_deserialize_safe(bytes_.data(), bytes_.size());
    Require(bitmap != nullptr);
    roaring::Roaring part(bitmap);
    Require(api::roaring_bitmap_internal_validate(&part.roaring, nullptr));
    bytes_.remove_prefix(size);
    return part;
  }

  std::string_view bytes_;
  std::string_view path_;
};

}  // namespace

RowPositions DecodeDeletionVector(std::string_view blob, std::string_view path) {
  if (blob.size() < 3 * kWord || !blob.starts_with(BigEndian(blob.size() - 2 * kWord))) {
    FailVector(path, "does not have its recorded length");
  }
  const std::string_view body = blob.substr(kWord, blob.size() - 2 * kWord);
  if (!blob.ends_with(Checksum(body))) FailVector(path, "fails its checksum");
  BitmapParser parser(body.substr(kWord), path);
  if (body.starts_with(kMagic64)) return parser.Parse64();
  if (body.starts_with(kMagic32)) return parser.Parse32();
  FailVector(path, "has an unknown magic number");
}

RowPositions ReadDeletionVector(const InputFile& file, std::string_view path, int64_t offset,
                                int64_t size) {
  if (offset < 0 || size < 0 || size > file.size() - offset)
    FailVector(path, "lies outside the file");
  std::string blob(size, '\0');
  blob.resize(file.ReadAt(offset, blob));
  return DecodeDeletionVector(blob, path);
}

std::string EncodeDeletionVector(RowPositions positions) {
  positions.runOptimize();
  positions.shrinkToFit();  // Drops empty parts.
  std::string body(kMagic64);
  body.resize(kWord + positions.getSizeInBytes());
  positions.write(body.data() + kWord);
  return BigEndian(body.size()) + body + Checksum(body);
}

}  // namespace lakepact::datafile
