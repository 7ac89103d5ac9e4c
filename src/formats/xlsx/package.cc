#include "formats/xlsx/package.h"

#include <fmt/format.h>

#include "formats/input/archive.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::xlsx {

std::unique_ptr<source::ByteStream> Package::Open(std::string_view name) const {
  std::unique_ptr<source::ByteStream> part = find(name);
  if (!part) ThrowDamaged(path, fmt::format("it lacks the part {}", Printable(name)));
  return part;
}

Package OpenPackage(const source::OpenFile& file) {
  const std::string start = source::ReadBytes(*source::OpenContent(file), 4);
  if (start == "\xD0\xCF\x11\xE0") {
    throw Error(codes::kUnsupported,
                fmt::format("{} has a password, or is in the format of Excel 97 (.xls)", file.path),
                "save it as an Excel Workbook (.xlsx) without a password");
  }
  if (!start.starts_with("PK")) {
    throw Error(codes::kCorrupt, fmt::format("{} is no Excel workbook", file.path),
                "if it holds text, such as CSV, give it that format's extension");
  }
  const source::OpenFile zip{file.path, source::Seekable(file)};
  return {.path = file.path,
          .find = [zip](std::string_view name) { return source::OpenZipMember(zip, name); }};
}

void ThrowDamaged(std::string_view place, std::string_view problem) {
  throw Error(codes::kCorrupt, fmt::format("cannot read {}: {}", place, problem),
              "get the file again, or open it in Excel and save it");
}

}  // namespace lakepact::xlsx
