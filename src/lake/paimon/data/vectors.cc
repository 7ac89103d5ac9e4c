#include "lake/paimon/data/vectors.h"

#include <array>
#include <bit>

#include "formats/datafile/deletion_vector.h"
#include "support/io/path.h"

namespace lakepact::paimon {

std::string LocateIndexFile(const DataFiles& files, const IndexEntry& entry) {
  const bool beside_data = BoolOption(files.schema().options, "index-file-in-data-file-dir", false);
  if (!beside_data || entry.external_path) return IndexFilePath(files.store(), entry);
  const auto partition = DeserializeRow(entry.partition, files.paths().partition_types());
  return io::Join(files.paths().BucketDirectory(partition, entry.bucket), entry.file_name);
}

std::map<std::string, VectorLocation> FindVectors(const DataFiles& files,
                                                  const Snapshot& snapshot) {
  std::map<std::string, VectorLocation> vectors;
  for (const IndexEntry& entry : ReadIndex(files.store(), snapshot)) {
    if (entry.type != kDeletionVectorIndex || !entry.ranges) continue;
    const std::string path = LocateIndexFile(files, entry);
    for (const VectorRange& range : *entry.ranges) {
      vectors[range.data_file] = {path, range.offset, range.cardinality};
    }
  }
  return vectors;
}

// The manifest's length means something else in each form, so this goes by the vector's own.
datafile::RowPositions ReadVector(FileSystem& fs, const VectorLocation& location) {
  constexpr int64_t kLengthAndChecksum = 8;
  const std::unique_ptr<InputFile> file = fs.Open(location.path);
  std::array<char, 4> length{};
  if (location.offset >= 0) file->ReadAt(location.offset, length);
  return datafile::ReadDeletionVector(
      *file, location.path, location.offset,
      std::byteswap(std::bit_cast<uint32_t>(length)) + kLengthAndChecksum);
}

}  // namespace lakepact::paimon
