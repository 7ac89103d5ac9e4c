#include "formats/avro/container.h"

#include <fmt/format.h>
#include <utility>

#include "support/base/ids.h"

namespace lakepact::avro {
namespace {

constexpr std::string_view kMagic = "Obj\1";
constexpr size_t kSyncSize = 16;
constexpr size_t kBlockSize = size_t{64} << 10;

}  // namespace

ContainerWriter::ContainerWriter(std::string_view schema_json, Codec codec, Metadata metadata)
    : codec_(codec) {
  while (sync_.size() < kSyncSize) sync_ += static_cast<char>(RandomBits());
  metadata["avro.schema"] = schema_json;
  metadata["avro.codec"] = CodecName(codec);
  file_.Fixed(kMagic);
  file_.Array(metadata, [&](const auto& entry) {
    file_.Bytes(entry.first);
    file_.Bytes(entry.second);
  });
  file_.Fixed(sync_);
}

Encoder& ContainerWriter::NextRecord() {
  if (block_.bytes().size() >= kBlockSize) FlushBlock();
  ++block_records_;
  return block_;
}

std::string ContainerWriter::Finish() {
  if (block_records_ > 0) FlushBlock();
  return file_.Take();
}

void ContainerWriter::FlushBlock() {
  file_.Long(std::exchange(block_records_, 0));
  file_.Bytes(Compress(codec_, block_.bytes()));
  file_.Fixed(sync_);
  block_.Clear();
}

ContainerReader::ContainerReader(std::string bytes, std::string name, BlockUnpacker bzip2_or_xz)
    : bytes_(std::move(bytes)), name_(std::move(name)) {
  WithName([&] { ReadHeader(bzip2_or_xz); });
}

std::string_view ContainerReader::Unpack(std::string_view block, std::string& buffer) const {
  if (unpacker_ == nullptr) return Decompress(codec_, block, buffer);
  unpacker_(block, buffer);
  return buffer;
}

void ContainerReader::WithName(const std::function<void()>& action) const {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    throw Error(codes::kCorrupt, fmt::format("{} is corrupt: {}", name_, error.what()),
                error.diagnostic().hint);
  }
}

void ContainerReader::ReadHeader(BlockUnpacker bzip2_or_xz) {
  if (!bytes_.starts_with(kMagic)) ThrowCorrupt("it is not an Avro file");
  Decoder in(std::string_view(bytes_).substr(kMagic.size()));
  while (size_t count = in.BlockCount()) {
    for (; count > 0; --count) {
      std::string key(in.Bytes());
      metadata_[std::move(key)] = in.Bytes();
    }
  }
  sync_ = in.Fixed(kSyncSize);
  header_size_ = bytes_.size() - in.remaining();

  const auto schema = metadata_.find("avro.schema");
  if (schema == metadata_.end()) ThrowCorrupt("its header has no schema");
  schema_ = Schema::Parse(schema->second);

  const auto name = metadata_.find("avro.codec");
  if (name == metadata_.end()) return;
  if (bzip2_or_xz != nullptr && (name->second == "bzip2" || name->second == "xz")) {
    unpacker_ = bzip2_or_xz;
    return;
  }
  const std::optional<Codec> codec = FindCodec(name->second);
  if (!codec) {
    throw Error(codes::kUnsupported,
                fmt::format("{} uses the Avro codec {:?}", name_, name->second),
                "the supported codecs are null, deflate, snappy and zstandard");
  }
  codec_ = *codec;
}

void ContainerReader::ForEachBlock(const std::function<void(Decoder&, size_t)>& visit) const {
  WithName([&] {
    Decoder file(std::string_view(bytes_).substr(header_size_));
    std::string buffer;
    while (file.remaining() > 0) {
      const auto count = static_cast<size_t>(file.Long());
      const std::string_view stored = file.Bytes();
      if (file.Fixed(kSyncSize) != sync_) ThrowCorrupt("a block lacks its sync marker");
      Decoder block(Unpack(stored, buffer));
      if (count > block.remaining()) ThrowCorrupt("a block has more records than bytes");
      visit(block, count);
      if (block.remaining() > 0) ThrowCorrupt("a block has bytes after its last record");
    }
  });
}

}  // namespace lakepact::avro
