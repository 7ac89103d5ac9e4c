#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "formats/avro/encoder.h"
#include "formats/avro/schema.h"
#include "lake/iceberg/data_file_avro.h"
#include "lakepact/iceberg/partition.h"

namespace lakepact::iceberg {

/// A file as iceberg-go's manifest entry, for one partition type and format version. Immutable and
/// thread-safe.
class CodecPlan {
 public:
  static constexpr size_t kMaxCached = 1024;

  /// The plan that all threads share. It stays valid until this thread's next call.
  static const CodecPlan& Find(const PartitionSpec& spec, const Schema& schema, int format_version);

  CodecPlan(std::vector<Field> partition_type, int format_version);

  void Encode(const DataFile& file, avro::Encoder& out) const;
  /// Fills a new `file`, all but its spec id, from exactly these bytes.
  void Decode(std::string_view bytes, DataFile& file) const;

  int format_version() const { return format_version_; }

 private:
  int format_version_;
  DataFileEncoder encoder_;
  avro::Schema stored_;
  DataFileDecoder decoder_;
};

/// Reads the branch of a `[null, T]` union. If true, the value follows.
bool DecodePresence(avro::Decoder& in);

}  // namespace lakepact::iceberg
