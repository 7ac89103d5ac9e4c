#include "formats/reading/reading.h"

#include <utility>

#include "formats/archive/cursor.h"
#include "formats/archive/members.h"
#include "formats/input/columns.h"
#include "formats/input/folder_columns.h"
#include "formats/reading/adapters.h"

namespace lakepact::source {

bool IsOfKnownFormat(const OpenFile& file) { return OwnFormat(file) || IsArchive(file); }

std::optional<formats::Format> DetectFormat(const OpenFile& file, const TextOptions& options,
                                            std::optional<formats::Format> fallback) {
  if (const auto format = OwnFormat(file)) return format;
  return IsArchive(file) ? FormatOfMembers(file, options, fallback) : fallback;
}

void ReadHeading(const OpenFile& file, const TextOptions& options, Input& input) {
  if (IsArchive(file)) {
    ReadHeadingOfMembers(file, options, input);
  } else {
    Heading heading = AdapterOf(input.format.value()).ReadHeading(file, options);
    input.columns = std::move(heading.columns);
    input.numbering = std::move(heading.numbering);
  }
  if (options.names_unnamed_columns) NameUnnamedColumns(input.columns);
  input.columns_known = input.is_typed() || !input.columns.empty();
  if (input.columns_known) FolderColumns::Of(input.path).AddNamesTo(input.columns);
}

std::unique_ptr<Cursor> OpenCursor(const OpenFile& file, const TextOptions& options,
                                   const Selection& selection, Input& input) {
  OpenFile watched = file;
  watched.on_decompressed = [&input](int64_t size, std::string digest) {
    input.unpacked = {{.size = size, .digest = std::move(digest)}};
  };
  auto cursor = IsArchive(file)
                    ? OpenMembers(file, options, selection, input)
                    : AdapterOf(input.format.value()).Open(watched, options, selection, input);
  return WithFolderColumns(std::move(cursor), FolderColumns::Of(input.path), input,
                           selection.columns);
}

std::vector<Part> SplitFile(const OpenFile& file, const TextOptions& options, int64_t size,
                            Input& input) {
  if (IsArchive(file)) return {};
  return AdapterOf(input.format.value()).Split(file, options, size, input);
}

}  // namespace lakepact::source
