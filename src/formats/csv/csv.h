#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_stream.h"
#include "formats/input/cursor.h"
#include "formats/input/part.h"
#include "formats/input/text_options.h"

namespace lakepact::source {

/// `options` must outlive the cursor.
std::unique_ptr<Cursor> OpenCsv(const OpenFile& source, char separator, const TextOptions& options,
                                const std::vector<std::string>& wanted, const Part& part = {});

}  // namespace lakepact::source
