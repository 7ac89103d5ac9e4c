#pragma once

// Compares a hash index with the keys that it was derived from.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/index.h"

namespace lakepact::table {

/// The hash of each row's key, in a table with dynamic buckets. Throws as reading the file does.
std::vector<int32_t> HashKeysOfFile(const paimon::DataFiles& data,
                                    const paimon::ManifestEntry& file);

/// What an index file must hold for `bucket`, the live files of one dynamic bucket: the distinct
/// hashes of their keys, as the file stores them. Throws as reading the files does.
std::string HashesOfBucket(const paimon::DataFiles& data,
                           std::span<const paimon::ManifestEntry> bucket);

/// Throws Error with kNotFound or kCorrupt unless `file` is whole and has the hash of every key in
/// `bucket`. It may have more, since a key keeps its hash when its rows are gone.
void CheckHashFile(const paimon::DataFiles& data, const paimon::IndexEntry& file,
                   std::span<const paimon::ManifestEntry> bucket);

/// Does so for those of `files`, the HASH entries of one partition at `base`, that have no
/// checksum. It reads nothing if all have one.
void CheckHashFilesWithoutChecksum(const paimon::Store& store, const paimon::TableSchema& schema,
                                   const paimon::Snapshot& base,
                                   std::span<const paimon::IndexEntry> files);

}  // namespace lakepact::table
