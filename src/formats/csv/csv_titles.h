#pragma once

#include <string>
#include <vector>

#include "formats/input/text_options.h"

namespace lakepact::source {

/// Whether a line above the header may be a row of data, and so must not be skipped as a title.
/// `is_set_off` says that a blank row lies between the two.
bool MayBeRecord(const std::vector<std::string>& cells, const std::vector<std::string>& header,
                 bool is_set_off, const TextOptions& options);

}  // namespace lakepact::source
