#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact::avro {

enum class Codec { kNull, kDeflate, kSnappy, kZstandard };

/// No block may decompress to more than this.
inline constexpr size_t kMaxBlockSize = size_t{256} << 20;

/// The name in a container's header.
std::string_view CodecName(Codec codec);

/// Takes Avro's names, and in any case those of table options: `none`, `uncompressed`, `gzip`
/// and `zstd`.
std::optional<Codec> FindCodec(std::string_view name);

std::string Compress(Codec codec, std::string_view block);

/// The result points into `block` or `buffer`. Throws Error with kCorrupt.
std::string_view Decompress(Codec codec, std::string_view block, std::string& buffer);

[[noreturn]] void ThrowBlockTooLarge();

/// Unpacks a block of the codecs bzip2 and xz into `out`. A caller that meets them supplies this,
/// so that the readers of table metadata do not have to load libarchive.
using BlockUnpacker = void (*)(std::string_view block, std::string& out);

}  // namespace lakepact::avro
