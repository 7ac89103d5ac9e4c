#pragma once

// A view keeps the whole delete vector of a data file in one delete file of its own: position
// deletes in format version 2, and a deletion vector in version 3.

#include <map>
#include <roaring/roaring64map.hh>
#include <span>
#include <string>

#include "lakepact/file_system.h"
#include "lakepact/iceberg/data_file.h"
#include "lakepact/iceberg/manifest_list.h"

namespace lakepact::publish {

/// By the bare name of the data file that each one applies to.
using DeleteFiles = std::map<std::string, iceberg::DataFile>;

/// The live ones in a snapshot's manifests.
DeleteFiles ListDeleteFiles(FileSystem& fs, std::span<const iceberg::ManifestFile> manifests);

/// Writes `positions`, which is not empty, to `stem` and an extension. The result lacks its
/// partition.
iceberg::DataFile WriteDeleteFile(FileSystem& fs, const std::string& stem, int format_version,
                                  const std::string& data_path,
                                  const roaring::Roaring64Map& positions);

/// Throws Error with kNotFound, kIo or kCorrupt.
roaring::Roaring64Map ReadDeleteFile(FileSystem& fs, const iceberg::DataFile& file);

}  // namespace lakepact::publish
