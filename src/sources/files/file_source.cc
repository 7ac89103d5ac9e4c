#include "sources/files/file_source.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "formats/csv/csv.h"
#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "formats/json/json.h"
#include "formats/parquet/source/parquet.h"
#include "sources/files/input_scan.h"
#include "sources/files/standard_input.h"
#include "support/base/parallel.h"

namespace lakepact::source {
namespace {

std::vector<Part> SplitText(Cursor& cursor, int64_t file_size, int64_t size) {
  const std::optional<Part> first = cursor.rest();
  if (!first) return {};
  std::vector<Part> parts = {*first};
  for (Batch batch; cursor.Next(batch); batch = {}) {
    const std::optional<Part> rest = cursor.rest();
    if (!rest) return {};
    if (rest->begin - parts.back().begin < size || rest->begin == file_size) continue;
    parts.back().end = rest->begin;
    parts.push_back(*rest);
  }
  parts.back().end = file_size;
  for (Part& part : parts) part.bytes = part.end - part.begin;
  return parts;
}

}  // namespace

OpenFile Reopen(FileSystem& fs, const Input& input) {
  if (input.location.starts_with(kStandardInputScheme)) return StandardInput().content;
  OpenFile source{input.path, fs.Open(input.path)};
  if (source.file->size() != input.size) {
    throw Error(codes::kIo, fmt::format("{} changed while it was being read", input.path),
                "run again once its writer has finished");
  }
  return source;
}

FileSource::FileSource(FileSystem& fs, TextOptions text)
    : fs_(fs), text_(std::move(text)), quiet_text_(text_) {
  quiet_text_.notify = nullptr;
}

void FileSource::Add(Input input, const Part& part) {
  inputs_.push_back(std::move(input));
  parts_.push_back(part);
}

std::unique_ptr<Scan> FileSource::StartScan(std::vector<std::string> columns) {
  return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t i) {
    const TextOptions& text = parts_[i].is_whole() ? text_ : quiet_text_;
    return WithFolderColumns(OpenCursor(i, wanted, text), inputs_[i], wanted);
  });
}

std::string FileSource::Fingerprint() {
  std::vector<std::string> digests(inputs_.size());
  ParallelFor(inputs_.size(), [&](size_t i) {
    Input& input = inputs_[i];
    if (input.digest.empty()) input.digest = DigestFile(*Reopen(fs_, input).file);
    digests[i] = input.digest;
    const FolderColumns folders = FolderColumns::Of(input.path);
    for (size_t j = 0; j < folders.names.size(); ++j) {
      digests[i] +=
          DigestText(folders.names[j]) + folders.values[j].transform(DigestText).value_or("");
    }
  });
  return CombineDigests(std::move(digests));
}

std::vector<Part> FileSource::Split(size_t index, int64_t size) {
  const Input& input = inputs_.at(index);
  if (input.format == formats::Format::kParquet) return SplitParquet(Reopen(fs_, input), size);
  TextOptions text = text_;
  text.block_size = std::min<size_t>(text.block_size, size);
  return SplitText(*OpenCursor(index, {}, text), input.size, size);
}

std::unique_ptr<Cursor> FileSource::OpenCursor(size_t index, const std::vector<std::string>& wanted,
                                               const TextOptions& text) {
  Input& input = inputs_[index];
  const Part& part = parts_[index];
  const OpenFile source = Reopen(fs_, input);
  switch (*input.format) {
    case formats::Format::kCsv:
    case formats::Format::kTsv:
      return OpenCsv(source, SeparatorOf(*input.format), text, wanted, part);
    case formats::Format::kJson:
      return OpenJson(source, JsonLayout::kDocument, wanted, input, text, part);
    case formats::Format::kJsonLines:
      return OpenJson(source, JsonLayout::kLines, wanted, input, text, part);
    default:
      return OpenParquet(source, wanted, part);
  }
  std::unreachable();
}

}  // namespace lakepact::source
