#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "formats/avro/codec.h"
#include "formats/avro/encoder.h"
#include "formats/avro/schema.h"
#include "formats/avro/value.h"
#include "lakepact/diagnostic.h"

namespace lakepact::avro {

using Metadata = std::map<std::string, std::string, std::less<>>;

/// Builds a container file in memory.
class ContainerWriter {
 public:
  /// The header holds `schema_json` and `metadata` byte for byte.
  ContainerWriter(std::string_view schema_json, Codec codec, Metadata metadata = {});

  /// Starts a record, which the caller then encodes whole.
  Encoder& NextRecord();
  /// The bytes so far, counting the open block as uncompressed.
  size_t size() const { return file_.bytes().size() + block_.bytes().size(); }
  /// The file. Call it once.
  std::string Finish();

 private:
  void FlushBlock();

  Codec codec_;
  std::string sync_;
  Encoder file_;
  Encoder block_;
  int64_t block_records_ = 0;
};

/// Reads a container file, decompressing one block at a time. Throws Error with kCorrupt, or
/// kUnsupported for an unknown codec, and `name` in the message.
class ContainerReader {
 public:
  ContainerReader(std::string bytes, std::string name, BlockUnpacker bzip2_or_xz = nullptr);

  const std::string& name() const { return name_; }
  const Metadata& metadata() const { return metadata_; }
  const Schema& schema() const { return schema_; }
  Schema& schema() { return schema_; }

  // For a caller that gave only the start of a large file, and reads its blocks itself.
  size_t header_size() const { return header_size_; }
  /// The result points into `block` or `buffer`.
  std::string_view Unpack(std::string_view block, std::string& buffer) const;
  std::string_view sync() const { return sync_; }

  /// Calls `visit(value)` for each record. Views from a value end with that call.
  template <typename Visit>
  void ForEach(Visit visit) const {
    ForEachBlock([&](Decoder& in, size_t count) {
      for (; count > 0; --count) Value(in, schema_.root()).Offer(visit);
    });
  }

  /// Runs `action`, and adds the file's name to a kCorrupt error from it.
  void WithName(const std::function<void()>& action) const;

 private:
  void ReadHeader(BlockUnpacker bzip2_or_xz);
  void ForEachBlock(const std::function<void(Decoder&, size_t)>& visit) const;

  std::string bytes_;
  std::string name_;
  Metadata metadata_;
  Schema schema_;
  Codec codec_ = Codec::kNull;
  /// If not null, it takes the place of `codec_`.
  BlockUnpacker unpacker_ = nullptr;
  std::string sync_;
  size_t header_size_ = 0;
};

}  // namespace lakepact::avro
