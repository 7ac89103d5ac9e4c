#pragma once

// A snapshot's index manifest, and the files that it names.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/avro/codec.h"
#include "lake/paimon/binary_row.h"
#include "lake/paimon/snapshot.h"

namespace lakepact::paimon {

class Store;

inline constexpr std::string_view kHashIndex = "HASH";
inline constexpr std::string_view kDeletionVectorIndex = "DELETION_VECTORS";

/// Where one data file's deletion vector lies in an index file.
struct VectorRange {
  std::string data_file;
  int offset = 0;
  int length = 0;
  std::optional<int64_t> cardinality;
  friend bool operator==(const VectorRange&, const VectorRange&) = default;
};

struct IndexEntry {
  std::string partition = EmptyRow();
  int bucket = 0;
  std::string type;
  std::string file_name;
  int64_t file_size = 0;
  /// The hashes or vectors that the file holds.
  int64_t row_count = 0;
  std::optional<std::vector<VectorRange>> ranges;
  std::optional<std::string> external_path;
  /// As in `ManifestEntry`. A commit that would have to rewrite such an entry is refused.
  bool has_unknown_fields = false;
  friend bool operator==(const IndexEntry&, const IndexEntry&) = default;
};

std::string EncodeIndexManifest(std::span<const IndexEntry> entries, avro::Codec codec);
/// Throws Error with kCorrupt or kUnsupported, naming `path`.
std::vector<IndexEntry> DecodeIndexManifest(std::string bytes, const std::string& path);

/// All the index files of the table at `snapshot`.
std::vector<IndexEntry> ReadIndex(const Store& store, const Snapshot& snapshot);

/// In the table's `index` folder, or else at the entry's external path. This does not hold under
/// the option `index-file-in-data-file-dir`, which puts the file in its bucket's folder.
std::string IndexFilePath(const Store& store, const IndexEntry& entry);

}  // namespace lakepact::paimon
