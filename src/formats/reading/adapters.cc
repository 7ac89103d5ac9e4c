#include "formats/reading/adapters.h"

#include <fmt/format.h>
#include <utility>

#include "formats/arrow/adapter.h"
#include "formats/avro/source/adapter.h"
#include "formats/csv/adapter.h"
#include "formats/input/companion_files.h"
#include "formats/json/adapter.h"
#include "formats/orc/source/adapter.h"
#include "formats/parquet/source/adapter.h"
#include "formats/xlsx/adapter.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::source {

const Adapter& AdapterOf(formats::Format format) {
  using enum formats::Format;
  switch (format) {
    case kCsv:
      return CsvAdapter();
    case kTsv:
      return TsvAdapter();
    case kJson:
      return JsonAdapter();
    case kJsonLines:
      return JsonLinesAdapter();
    case kParquet:
      return ParquetAdapter();
    case kOrc:
      return OrcAdapter();
    case kAvro:
      return AvroAdapter();
    case kArrow:
      return ArrowAdapter();
    case kXlsx:
      return XlsxAdapter();
  }
  std::unreachable();
}

std::optional<formats::Format> OwnFormat(const OpenFile& file) {
  const std::string name = AsciiLower(file.path);
  if (formats::WithoutCompression(name) != name && file.file->size() < 4) {
    throw Error(codes::kCorrupt, fmt::format("cannot read {}: it is truncated", file.path),
                "even an empty compressed file has a header");
  }
  if (const auto format = formats::FormatOfPath(name)) return format;
  if (formats::IsNamedLikeArchive(name) || HoldsNoData(file)) return std::nullopt;
  for (const formats::FormatInfo& row : formats::AllFormats()) {
    if (AdapterOf(row.format).Recognizes(file)) return row.format;
  }
  return std::nullopt;
}

}  // namespace lakepact::source
