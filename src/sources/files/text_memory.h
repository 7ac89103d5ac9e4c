#pragma once

#include <memory>
#include <string>

#include "sources/files/source.h"
#include "sources/files/text_options.h"

namespace lakepact::source {

/// A text file that lies in memory, in any format but Parquet. Messages call it `name`.
std::unique_ptr<Source> OpenText(std::string name, std::string text, Format format,
                                 TextOptions options);

}  // namespace lakepact::source
