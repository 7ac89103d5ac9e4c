#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_stream.h"
#include "formats/input/cursor.h"
#include "formats/input/input.h"
#include "formats/input/part.h"
#include "formats/input/text_options.h"

namespace lakepact::source {

enum class JsonLayout {
  /// A top-level array, or top-level objects. A syntax error ends the scan.
  kDocument,
  /// One record a line. A syntax error spoils only its line.
  kLines,
};

/// When the last row has been read, the cursor stores the keys that it saw in `input`.
/// `options` must outlive it.
std::unique_ptr<Cursor> OpenJson(const OpenFile& source, JsonLayout layout,
                                 const std::vector<std::string>& wanted, Input& input,
                                 const TextOptions& options, const Part& part = {});

}  // namespace lakepact::source
