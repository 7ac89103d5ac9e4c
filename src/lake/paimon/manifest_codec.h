#pragma once

// Manifests and manifest lists as Avro files. Fields are read by name, so the files of older and
// newer Paimon releases load too. Decoding throws Error with kCorrupt or kUnsupported, naming
// `path`.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/avro/codec.h"
#include "lake/paimon/manifest.h"

namespace lakepact::paimon {

/// Takes entries off the front of `entries` until the file has about `target_size` bytes.
std::string EncodeManifest(std::span<const ManifestEntry>& entries, avro::Codec codec,
                           int64_t target_size);
std::vector<ManifestEntry> DecodeManifest(std::string bytes, const std::string& path);

std::string EncodeManifestList(std::span<const ManifestFileMeta> manifests, avro::Codec codec);
std::vector<ManifestFileMeta> DecodeManifestList(std::string bytes, const std::string& path);

}  // namespace lakepact::paimon
