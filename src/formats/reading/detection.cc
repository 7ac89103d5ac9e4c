#include "formats/reading/detection.h"

#include <fmt/format.h>
#include <array>
#include <string_view>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::source {

std::optional<formats::Format> DetectFormat(const OpenFile& source) {
  const std::string name = AsciiLower(source.path);
  const std::string_view plain_name = formats::WithoutCompression(name);
  if (plain_name != name && source.file->size() < 4) {
    throw Error(codes::kCorrupt, fmt::format("cannot read {}: it is truncated", source.path),
                "even an empty compressed file has a header");
  }
  if (const auto format = formats::FormatOfPath(name)) return format;
  if (ReadBytes(*OpenContent(source), 4) == "PAR1") return formats::Format::kParquet;
  return std::nullopt;
}

}  // namespace lakepact::source
