#pragma once

#include <memory>
#include <string>

#include "formats/input/text_options.h"
#include "sources/source.h"

namespace lakepact::source {

/// A text file that lies in memory, in a format that takes an encoding. Messages call it `name`.
std::unique_ptr<Source> OpenText(std::string name, std::string text, formats::Format format,
                                 TextOptions options);

}  // namespace lakepact::source
