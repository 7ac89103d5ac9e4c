#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "formats/input/cursor.h"
#include "sources/source.h"

namespace lakepact::source {

/// A scan that opens each of `inputs` when a reader gets to it, so that no more are open than
/// there are readers. Readers take an input each, and share the last ones.
std::unique_ptr<Scan> ScanInputs(const std::vector<Input>& inputs,
                                 std::function<std::unique_ptr<Cursor>(size_t)> open);

}  // namespace lakepact::source
