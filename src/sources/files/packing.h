#pragma once

// A file may be compressed, archived or unpacked where it lies, and is still the same delivery.

#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::source {

/// The file's name without the endings of compression and of archives: `a.csv` for `a.csv.gz` and
/// for `a.csv.zip`, and `a` for `a.tar.gz` and for `a.tgz`.
std::string_view PlainName(std::string_view path);

/// `PlainName` without the ending of a format: `a` for all of those.
std::string_view BareName(std::string_view path);

/// Whether the name has an ending of compression or of an archive.
bool IsPacked(std::string_view path);

/// Whether the names suggest one file in two packings, as `a.csv`, `a.csv.gz` and `a.zip` do.
bool MayBeRepacked(std::string_view a, std::string_view b);

/// The digests that a file would have had in its other packings.
struct Packings {
  /// Throws as the file's reader would.
  static Packings Of(FileSystem& fs, const std::string& path);

  /// Whether the file is nothing but the bytes with this digest.
  bool Is(std::string_view digest) const;

  /// Of its stored bytes, and of those decompressed.
  std::vector<std::string> whole;
  /// Of the data members of an archive.
  std::vector<std::string> members;
};

}  // namespace lakepact::source
