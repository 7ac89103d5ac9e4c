// The XML parts of a workbook, with zero bytes between them. A zip archive around them would refuse
// nearly every change by its checksums, and the target `archive` covers that.

#include <algorithm>
#include <array>

#include "formats/xlsx/sheet_cursor.h"
#include "fuzz/rows.h"
#include "support/base/text.h"

namespace lakepact::fuzz {
namespace {

// In the order of `WORKBOOK_PARTS` in seeds.py.
constexpr auto kParts = std::to_array<std::string_view>(
    {"xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml", "xl/sharedStrings.xml",
     "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "_rels/.rels"});

xlsx::Package PackageOf(std::string_view input) {
  const auto find = [parts = Split(input, '\0')](std::string_view name) {
    const size_t index = std::ranges::find(kParts, name) - kParts.begin();
    if (index >= std::min(parts.size(), kParts.size())) {
      return std::unique_ptr<source::ByteStream>();
    }
    const source::OpenFile part{"part", source::FileInMemory(std::string(parts[index]))};
    return source::OpenRange(part, 0, part.file->size());
  };
  return {.path = "input.xlsx", .find = find};
}

std::vector<std::string> ReadSheet(std::string_view input, const source::TextOptions& options) {
  const source::Heading heading = xlsx::ReadSheetHeading(PackageOf(input), options);
  const auto cursor = xlsx::OpenSheet(PackageOf(input), options, heading.columns);
  std::vector<std::string> rows;
  for (source::Batch batch; cursor->Next(batch); batch = {}) NoteRows(batch, rows);
  return rows;
}

}  // namespace

void Try(std::string_view input) {
  const std::vector<source::TextOptions> settings = {
      {},
      {.expected = {"id", "name", "day"}, .required = {"id"}, .with_digits = {"id", "day"}},
      {.header_rows = {1, 3}, .sheet_number = 1},
      {.columns = {"id", "name"}, .syntax = {.comment = "#"}, .sheet_number = 1}};
  for (source::TextOptions options : settings) {
    std::vector<std::string> whole;
    if (!Succeeds([&] { whole = ReadSheet(input, options); })) continue;
    options.block_size = 1;
    Expect(ReadSheet(input, options) == whole, "a row does not depend on the batch it lies in");
  }
}

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
