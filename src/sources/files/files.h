#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/format.h"
#include "formats/input/byte_stream.h"
#include "formats/input/text_options.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "sources/files/locations.h"
#include "sources/source.h"

namespace lakepact::source {

struct ReadOptions {
  /// For a file that a location names and for the members of an archive, if neither the extension
  /// nor the content tells.
  std::optional<formats::Format> fallback;
  TextOptions text;
};

/// The format in which the file would be read. Throws as `DetectFormat` does.
std::optional<formats::Format> FormatOf(const OpenFile& source, const FoundFile& found,
                                        const ReadOptions& options);

/// Opens files of any known format, which may be compressed or in archives, and reads their
/// headers. Each location is a file, a folder, a glob or `-`. `fs` must outlive the source.
/// Throws Error with kNotFound if a location matches nothing, kUnsupported for another format,
/// and kCorrupt for an unreadable header, or for standard input that is empty or cut off.
std::unique_ptr<Source> OpenFiles(FileSystem& fs, const std::vector<std::string>& locations);

/// The same, but a file that a folder or glob brought in and that `HoldsNoData` is skipped with
/// a warning, as long as something is left to read.
std::unique_ptr<Source> OpenFiles(FileSystem& fs, const std::vector<std::string>& locations,
                                  Diagnostics& findings, const ReadOptions& options = {});

/// The paths of `files`, less those that `OpenFiles` would skip with a warning. Throws as it does
/// for a file of another format that may be data.
std::vector<std::string> PathsOfKnownFormat(FileSystem& fs, const std::vector<FoundFile>& files,
                                            Diagnostics& findings);

}  // namespace lakepact::source
