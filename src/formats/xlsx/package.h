#pragma once

// A workbook is a zip archive of XML documents, which its standard calls a package of parts.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"

namespace lakepact::xlsx {

struct Package {
  /// The file, as messages call it.
  std::string path;
  /// Streams the part with a name such as `xl/workbook.xml`. Null if there is none.
  std::function<std::unique_ptr<source::ByteStream>(std::string_view name)> find;

  /// Throws Error with kCorrupt if the part is missing.
  std::unique_ptr<source::ByteStream> Open(std::string_view name) const;
};

/// Throws Error with kUnsupported for an encrypted workbook or one in the format of Excel 97, and
/// with kCorrupt for any other file that is no zip archive.
Package OpenPackage(const source::OpenFile& file);

/// Throws Error with kCorrupt. `problem` must hold no value of a cell.
[[noreturn]] void ThrowDamaged(std::string_view place, std::string_view problem);

}  // namespace lakepact::xlsx
