#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/avro/codec.h"
#include "lake/paimon/index.h"
#include "lake/paimon/store.h"

namespace lakepact::paimon {

struct ManifestOptions {
  /// Throws Error with kInvalidArgument.
  explicit ManifestOptions(const Options& options);

  avro::Codec codec;
  int64_t target_size;
  size_t merge_min_count;
};

struct ManifestList {
  std::string name;
  int64_t size = 0;
};

/// Writes durable manifests and lists. Destroying it removes them, unless `Keep` was called.
class ManifestWriter {
 public:
  ManifestWriter(Store store, const TableSchema& schema);
  ManifestWriter(const ManifestWriter&) = delete;
  ManifestWriter& operator=(const ManifestWriter&) = delete;
  ~ManifestWriter();

  /// As many manifests as the target size asks for; none for no entries.
  std::vector<ManifestFileMeta> Write(std::span<const ManifestEntry> entries);

  ManifestList WriteList(std::span<const ManifestFileMeta> manifests);

  /// Returns the index manifest's name.
  std::string WriteIndex(std::span<const IndexEntry> entries);

  /// Manifests of the same live files, fewer once there are many small ones. Like sizes are merged
  /// together, so an entry is rewritten a logarithmic number of times, not at every merge.
  std::vector<ManifestFileMeta> Merge(std::vector<ManifestFileMeta> manifests);

  void Keep() { written_.clear(); }

 private:
  std::string Put(std::string_view prefix, std::string_view bytes);

  Store store_;
  ManifestOptions options_;
  std::vector<DataType> partition_types_;
  std::string uuid_;
  int next_number_ = 0;
  std::vector<std::string> written_;
};

}  // namespace lakepact::paimon
