#include "sources/files/format.h"

#include <fmt/format.h>
#include <array>
#include <string_view>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 8> kExtensions = {{
    {".csv", Format::kCsv},
    {".tsv", Format::kTsv},
    {".tab", Format::kTsv},
    {".json", Format::kJson},
    {".jsonl", Format::kJsonLines},
    {".ndjson", Format::kJsonLines},
    {".parquet", Format::kParquet},
    {".pq", Format::kParquet},
}};

}  // namespace

std::string_view WithoutCompression(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".gzip", ".zst", ".zstd"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

std::optional<Format> FormatNamed(std::string_view name) {
  for (const auto& [extension, format] : kExtensions) {
    if (extension.substr(1) == name) return format;
  }
  return std::nullopt;
}

std::optional<Format> DetectFormat(const OpenFile& source) {
  const std::string name = AsciiLower(source.path);
  const std::string_view plain_name = WithoutCompression(name);
  if (plain_name != name && source.file->size() < 4) {
    throw Error(codes::kCorrupt, fmt::format("cannot read {}: it is truncated", source.path),
                "even an empty compressed file has a header");
  }
  for (const auto& [extension, format] : kExtensions) {
    if (plain_name.ends_with(extension)) return format;
  }
  if (ReadBytes(*OpenContent(source), 4) == "PAR1") return Format::kParquet;
  return std::nullopt;
}

}  // namespace lakepact::source
