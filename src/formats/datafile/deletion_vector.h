#pragma once

// A deletion vector as Iceberg and Paimon store it: a length, a magic number, a Roaring bitmap and
// a CRC-32.

#include <cstdint>
#include <roaring/roaring64map.hh>
#include <string>
#include <string_view>

#include "formats/datafile/reader.h"
#include "lakepact/file_system.h"

namespace lakepact::datafile {

/// Takes the 64-bit form (Iceberg's `deletion-vector-v1`) and Paimon's 32-bit form, from the
/// length to the checksum. Throws Error with kCorrupt, naming `path`.
RowPositions DecodeDeletionVector(std::string_view blob, std::string_view path);

/// Decodes the `size` bytes at `offset`. For a 32-bit vector, Paimon records 8 bytes fewer.
RowPositions ReadDeletionVector(const InputFile& file, std::string_view path, int64_t offset,
                                int64_t size);

/// In the 64-bit form.
std::string EncodeDeletionVector(RowPositions positions);

}  // namespace lakepact::datafile
