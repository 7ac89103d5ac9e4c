#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/index.h"

namespace lakepact::paimon {

/// Where a data file's deletion vector is stored.
struct VectorLocation {
  std::string path;
  int64_t offset = 0;
  std::optional<int64_t> cardinality;
  friend bool operator==(const VectorLocation&, const VectorLocation&) = default;
};

/// As `IndexFilePath`, but right also under `index-file-in-data-file-dir`.
std::string LocateIndexFile(const DataFiles& files, const IndexEntry& entry);

/// The deletion vectors of `snapshot`, by the names of their data files.
std::map<std::string, VectorLocation> FindVectors(const DataFiles& files, const Snapshot& snapshot);

/// Reads the 32-bit and the 64-bit form. Throws Error with kNotFound, kIo or kCorrupt.
datafile::RowPositions ReadVector(FileSystem& fs, const VectorLocation& location);

}  // namespace lakepact::paimon
