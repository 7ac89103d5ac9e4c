#include "formats/avro/codec.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>
#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <utility>

#include "formats/avro/decoder.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::avro {
namespace {

constexpr std::array<std::pair<std::string_view, Codec>, 8> kNames = {{
    {"null", Codec::kNull},
    {"deflate", Codec::kDeflate},
    {"snappy", Codec::kSnappy},
    {"zstandard", Codec::kZstandard},
    {"none", Codec::kNull},
    {"uncompressed", Codec::kNull},
    {"gzip", Codec::kDeflate},
    {"zstd", Codec::kZstandard},
}};
constexpr size_t kChecksumSize = 4;

[[noreturn]] void ThrowDamaged() { ThrowCorrupt("a compressed block is damaged"); }

/// Makes room after `used` bytes. The buffer grows only with what was really decompressed.
void Grow(std::string& buffer, size_t used) {
  if (used < buffer.size()) return;
  if (used >= kMaxBlockSize) ThrowBlockTooLarge();
  buffer.resize(std::clamp(2 * used, size_t{128} << 10, kMaxBlockSize));
}

std::string BigEndian(uint32_t sum) {
  return {static_cast<char>(sum >> 24), static_cast<char>(sum >> 16), static_cast<char>(sum >> 8),
          static_cast<char>(sum)};
}

std::string Checksum(std::string_view bytes) {
  return BigEndian(libdeflate_crc32(0, bytes.data(), bytes.size()));
}

/// A zlib stream without its header and its last byte, as Python's Avro libraries and PyIceberg
/// write it. Readers ignore what is left of the Adler-32, and Avro has no checksum for this codec.
std::string Deflate(std::string_view block) {
  constexpr size_t kHeaderSize = 2;
  constexpr int kLevel = 1;
  if (block.size() > kMaxBlockSize) ThrowBlockTooLarge();
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>
      context(libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  if (!context) throw std::bad_alloc();
  std::string out(libdeflate_zlib_compress_bound(context.get(), block.size()), '\0');
  const size_t size =
      libdeflate_zlib_compress(context.get(), block.data(), block.size(), out.data(), out.size());
  if (size == 0) throw Error(codes::kInternal, "deflate failed");
  out.resize(size - 1);
  out.erase(0, kHeaderSize);
  return out;
}

/// Checks `trailer` if it is what `Deflate` leaves. Java's blocks have none.
std::string_view CheckAdler(std::string_view out, std::string_view trailer) {
  if (trailer.size() != kChecksumSize - 1) return out;
  if (!BigEndian(libdeflate_adler32(1, out.data(), out.size())).starts_with(trailer)) {
    ThrowDamaged();
  }
  return out;
}

std::string_view Inflate(std::string_view block, std::string& buffer) {
  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      context(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!context) throw std::bad_alloc();
  for (size_t filled = 0;; filled = buffer.size()) {
    Grow(buffer, filled);
    size_t size = 0;
    size_t taken = 0;
    const libdeflate_result result = libdeflate_deflate_decompress_ex(
        context.get(), block.data(), block.size(), buffer.data(), buffer.size(), &taken, &size);
    if (result == LIBDEFLATE_SUCCESS) return CheckAdler({buffer.data(), size}, block.substr(taken));
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE) ThrowDamaged();
  }
}

std::string Snappy(std::string_view block) {
  std::string out;
  snappy::Compress(block.data(), block.size(), &out);
  return out + Checksum(block);
}

std::string_view Unsnappy(std::string_view block, std::string& buffer) {
  constexpr size_t kBestRatio = 32;  // Three bytes copy at most 64.
  if (block.size() < kChecksumSize) ThrowDamaged();
  const std::string_view body = block.substr(0, block.size() - kChecksumSize);
  size_t size = 0;
  if (!snappy::GetUncompressedLength(body.data(), body.size(), &size) ||
      size > kBestRatio * body.size()) {
    ThrowDamaged();
  }
  if (size > kMaxBlockSize) ThrowBlockTooLarge();
  if (buffer.size() < size) buffer.resize(size);
  const std::string_view out(buffer.data(), size);
  if (!snappy::RawUncompress(body.data(), body.size(), buffer.data()) ||
      !block.ends_with(Checksum(out))) {
    ThrowDamaged();
  }
  return out;
}

std::string Zstd(std::string_view block) {
  std::string out(ZSTD_compressBound(block.size()), '\0');
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  // Avro has no checksum of its own for this codec.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t size =
      ZSTD_compress2(context.get(), out.data(), out.size(), block.data(), block.size());
  if (ZSTD_isError(size) != 0) throw Error(codes::kInternal, ZSTD_getErrorName(size));
  out.resize(size);
  return out;
}

std::string_view Unzstd(std::string_view block, std::string& buffer) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{.src = block.data(), .size = block.size()};
  size_t used = 0;
  while (true) {
    Grow(buffer, used);
    ZSTD_outBuffer out{.dst = buffer.data(), .size = buffer.size(), .pos = used};
    const size_t pending = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(pending) != 0) ThrowDamaged();
    used = out.pos;
    if (in.pos < in.size) continue;
    if (pending == 0) return {buffer.data(), used};
    if (used < out.size) ThrowDamaged();
  }
}

}  // namespace

std::string_view CodecName(Codec codec) { return kNames[static_cast<size_t>(codec)].first; }

std::optional<Codec> FindCodec(std::string_view name) {
  for (const auto& [known, codec] : kNames) {
    if (EqualsIgnoreAsciiCase(known, name)) return codec;
  }
  return std::nullopt;
}

std::string Compress(Codec codec, std::string_view block) {
  if (codec == Codec::kDeflate) return Deflate(block);
  if (codec == Codec::kSnappy) return Snappy(block);
  if (codec == Codec::kZstandard) return Zstd(block);
  return std::string(block);
}

std::string_view Decompress(Codec codec, std::string_view block, std::string& buffer) {
  if (codec == Codec::kDeflate) return Inflate(block, buffer);
  if (codec == Codec::kSnappy) return Unsnappy(block, buffer);
  if (codec == Codec::kZstandard) return Unzstd(block, buffer);
  return block;
}

void ThrowBlockTooLarge() { ThrowCorrupt("a block decompresses to more than 256 MiB"); }

}  // namespace lakepact::avro
