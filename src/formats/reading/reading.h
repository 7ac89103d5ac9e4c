#pragma once

// Reads one file of any format: plain, compressed, or an archive of such files. An archive counts
// as one file of its members' format. Every function throws as an `Adapter` does.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "formats/format.h"
#include "formats/input/adapter.h"

namespace lakepact::source {

/// Whether the name or the content tells of a format or an archive.
bool IsOfKnownFormat(const OpenFile& file);

/// The format that the name or the content tells of, or else `fallback`. For an archive it never
/// returns nullopt, but throws Error with kUnsupported.
std::optional<formats::Format> DetectFormat(const OpenFile& file, const TextOptions& options,
                                            std::optional<formats::Format> fallback);

/// Sets the numbering of `input`, which has its path and format, and its columns as far as they are
/// known before a scan. They include those of its partition folders.
void ReadHeading(const OpenFile& file, const TextOptions& options, Input& input);

/// As `Adapter::Open`, with the values of the partition folders. It sets `Input::unpacked`.
std::unique_ptr<Cursor> OpenCursor(const OpenFile& file, const TextOptions& options,
                                   const Selection& selection, Input& input);

/// As `Adapter::Split`. It takes a pass over a text file.
std::vector<Part> SplitFile(const OpenFile& file, const TextOptions& options, int64_t size,
                            Input& input);

}  // namespace lakepact::source
