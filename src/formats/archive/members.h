#pragma once

// The data files inside a zip or tar archive.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/format.h"
#include "formats/input/byte_stream.h"
#include "formats/input/input.h"
#include "formats/input/text_options.h"

namespace lakepact::source {

struct DataMember {
  /// Its path in the archive.
  std::string name;
  /// Its path is only for messages.
  OpenFile content;
  /// As `OwnFormat` finds it.
  std::optional<formats::Format> format;
};

/// By its name, or else by its content. A file of a format that is built on zip is none.
bool IsArchive(const OpenFile& file);

/// The format of the first data member, or `fallback` if that has none. Throws Error with
/// kNotFound if there is no data member, and with kUnsupported if no format is known.
formats::Format FormatOfMembers(const OpenFile& archive, const TextOptions& options,
                                std::optional<formats::Format> fallback);

/// Sets the columns and the numbering of `input` from its members. Throws Error with kUnsupported
/// if they differ in format, or in their columns while `options.member` does not choose them.
void ReadHeadingOfMembers(const OpenFile& archive, const TextOptions& options, Input& input);

/// Copies the data members into one encrypted temporary file that has no name, and returns them in
/// the order of their names.
std::vector<DataMember> UnpackMembers(const OpenFile& archive, const TextOptions& options);

/// The `Input::numbering` that the archive had before it gained each of its members, and has now.
std::vector<std::string> NumberingsOfMembers(const OpenFile& archive, const TextOptions& options,
                                             formats::Format format);

/// Where the member would lie if the archive at `location` were unpacked in its folder.
std::string UnpackedPath(std::string_view location, const DataMember& member);

}  // namespace lakepact::source
