#pragma once

#include <string>
#include <string_view>

#include "lakepact/file_system.h"

namespace lakepact::iceberg {

/// `path` itself if it is a file; otherwise the newest metadata file of the table in that folder.
std::string FindMetadataFile(FileSystem& fs, std::string_view path);

/// The file's text, decompressed if it is gzipped.
std::string ReadMetadataText(FileSystem& fs, const std::string& path);

}  // namespace lakepact::iceberg
