#pragma once

#include <functional>
#include <span>
#include <string>

#include "lake/iceberg/stored_stats.h"
#include "lakepact/iceberg/manifest.h"

namespace lakepact::iceberg {

/// May move from the entry. The statistics end with the call.
using EntryVisitor = std::function<void(ManifestEntry&, const StoredStats&)>;

/// As `ReadManifest`, but leaves the column statistics encoded until `visit` asks for them.
void ScanManifest(FileSystem& fs, const ManifestFile& manifest,
                  std::span<const Field> partition_type, const EntryVisitor& visit);

/// The spec id in a manifest's header, for a snapshot of version 1 that has no manifest list.
int ReadManifestSpecId(FileSystem& fs, const std::string& path);

}  // namespace lakepact::iceberg
