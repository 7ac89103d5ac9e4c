#include "formats/text/text_adapter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/text/encoding.h"
#include "support/base/text.h"

namespace lakepact::source {

std::vector<Part> TextAdapter::Split(const OpenFile& file, const TextOptions& options, int64_t size,
                                     Input& input) const {
  TextOptions small_blocks = options;
  small_blocks.block_size = std::min<size_t>(options.block_size, size);
  const std::unique_ptr<Cursor> cursor = Open(file, small_blocks, {}, input);
  const std::optional<Part> first = cursor->rest();
  if (!first) return {};
  std::vector<Part> parts = {*first};
  for (Batch batch; cursor->Next(batch); batch = {}) {
    const std::optional<Part> rest = cursor->rest();
    if (!rest) return {};
    if (rest->begin - parts.back().begin < size || rest->begin == file.file->size()) continue;
    parts.back().end = rest->begin;
    parts.push_back(*rest);
  }
  parts.back().end = file.file->size();
  for (Part& part : parts) part.bytes = part.end - part.begin;
  return parts;
}

Ending TextAdapter::FindEnding(const OpenFile& file, const TextOptions& options) const {
  const auto rest = DecodeText(OpenContent(file), file.path, options.encoding);
  std::string text = ReadBytes(*rest, kEndingBlockSize);
  if (text.size() < kEndingBlockSize && Trim(text).empty()) return Ending::kEmpty;
  return EndsInsideRecord(file, options, std::move(text), *rest) ? Ending::kInsideRecord
                                                                 : Ending::kWhole;
}

}  // namespace lakepact::source
