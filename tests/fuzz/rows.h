#pragma once

// For the targets that read a source's file.

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <string>
#include <string_view>
#include <vector>

#include "formats/reading/reading.h"
#include "formats/reading/record_ends.h"
#include "fuzz/target.h"
#include "support/columnar/select.h"

namespace lakepact::fuzz {

/// Appends the row's number, and its value in each column of text, to a new entry of `rows`.
inline void NoteRows(const source::Batch& batch, std::vector<std::string>& rows) {
  const size_t first = rows.size();
  rows.reserve(first + batch.rows);
  for (int64_t i = 0; i < batch.rows; ++i) rows.push_back(fmt::to_string(batch.RowNumber(i)));
  for (const source::MalformedRow& row : batch.malformed)
    rows.at(first + row.index) += " malformed";
  for (const columnar::ArrayPtr& column : batch.columns) {
    if (!column) continue;
    Expect(column->length() == batch.rows && column->Validate().ok(), "a column fits its batch");
    if (column->type_id() != arrow::Type::STRING) continue;
    const columnar::ValueBytes values(*column);
    for (int32_t i = 0; i < batch.rows; ++i) {
      rows[first + i] += column->IsNull(i) ? " null" : fmt::format(" {:?}", values[i]);
    }
  }
}

/// Reads `bytes` as a file called `name`, as a run would: its own columns and those of `options`.
inline std::vector<std::string> ReadRows(const std::string& name, std::string_view bytes,
                                         const source::TextOptions& options = {}) {
  const source::OpenFile file{name, source::FileInMemory(std::string(bytes))};
  source::Input input{.path = name, .format = source::DetectFormat(file, options, std::nullopt)};
  Succeeds([&] { source::FindEnding(file, input.format.value(), options); });
  source::ReadHeading(file, options, input);
  source::Selection selection{.columns = input.columns};
  selection.columns.insert(selection.columns.end(), options.expected.begin(),
                           options.expected.end());
  std::vector<std::string> rows;
  const auto cursor = source::OpenCursor(file, options, selection, input);
  for (source::Batch batch; cursor->Next(batch); batch = {}) NoteRows(batch, rows);
  return rows;
}

/// Reads a text file in one block and in small ones, which must give the same rows.
inline void ReadInBlocks(const std::string& name, std::string_view text,
                         source::TextOptions options) {
  options.block_size = 64 << 10;
  const std::vector<std::string> whole = ReadRows(name, text, options);
  options.block_size = 16;
  Expect(ReadRows(name, text, options) == whole, "a row does not depend on the block it lies in");
}

}  // namespace lakepact::fuzz
