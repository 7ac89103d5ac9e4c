#include "sources/files/file_source.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "formats/reading/reading.h"
#include "sources/files/declared_types.h"
#include "sources/files/standard_input.h"
#include "sources/input_scan.h"
#include "support/base/parallel.h"

namespace lakepact::source {

LAKEPACT_WIRE(CsvSyntax, separator, quote, double_quote, escape, skip_initial_space, terminator,
              comment, null_sequence, unquoted_width);
LAKEPACT_WIRE(JsonSpelling, point, yes, no, marks_arrays, marks_dates);
LAKEPACT_WIRE(TextOptions, encoding, columns, expected, required, with_digits, notify, block_size,
              memory_limit, syntax, quote_is_stated, header_rows, header_join, comment_rows,
              suspects_total, empty_rows, empty_is_text, names_unnamed_columns, sheet, sheet_number,
              null_values, decimal_char, member, property, array_records, item_keys, spellings);

namespace {

bool IsPiped(const Input& input) { return input.location.starts_with(kStandardInputScheme); }

}  // namespace

OpenFile FileSource::Reopen(const Input& input) const {
  if (IsPiped(input)) return StandardInput().content;
  OpenFile source{input.path, fs_.Open(opens_locations_ ? input.location : input.path)};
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

FileSource::FileSource(FileSystem& fs, const Split& split, Notify notify)
    : FileSource(fs, Decode<TextOptions>(split.state)) {
  opens_locations_ = true;
  text_.notify = std::move(notify);
  for (const Part& part : split.parts) Add(split.inputs.at(part.input), part);
}

void FileSource::Add(Input input, const Part& part) {
  inputs_.push_back(std::move(input));
  parts_.push_back(part);
}

std::unique_ptr<Scan> FileSource::StartScan(std::vector<std::string> columns) {
  return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t i) {
    const TextOptions& text = parts_[i].is_whole() ? text_ : quiet_text_;
    return OpenCursor(Reopen(inputs_[i]), text, {.columns = wanted, .part = parts_[i]}, inputs_[i]);
  });
}

std::string FileSource::Fingerprint() {
  std::vector<std::string> digests(inputs_.size());
  ParallelFor(inputs_.size(), [&](size_t i) {
    Input& input = inputs_[i];
    if (input.digest.empty()) input.digest = DigestFile(*Reopen(input).file);
    digests[i] = input.digest;
    const FolderColumns folders = FolderColumns::Of(input.path);
    for (size_t j = 0; j < folders.names.size(); ++j) {
      digests[i] +=
          DigestText(folders.names[j]) + folders.values[j].transform(DigestText).value_or("");
    }
  });
  return CombineDigests(std::move(digests));
}

Abilities FileSource::abilities() const {
  return {.splits = std::ranges::none_of(inputs_, IsPiped), .surveys = true};
}

std::unique_ptr<Source> FileSource::DeclaredTypes() {
  return ReadDeclaredTypes(*this, quiet_text_);
}

Split FileSource::MakeSplit(const std::vector<Part>& parts) const {
  Split split = NewSplit(kFilesConnector, inputs_, parts);
  split.state = Encode(text_);
  return split;
}

void FileSource::Learn(const ReaderNotes& notes) {
  for (const auto& [code, message, remedy] : notes.warnings) {
    if (text_.notify) text_.notify(CodeNamed(code), message, remedy);
  }
  for (const auto& [index, keys] : notes.keys) {
    Input& input = inputs_.at(index);
    input.columns_known = true;
    for (const std::string& key : keys) {
      if (!std::ranges::contains(input.columns, key)) input.columns.push_back(key);
    }
  }
  for (const auto& [index, digest] : notes.digests) inputs_.at(index).digest = digest;
  for (const auto& [index, parts] : notes.unpacked) inputs_.at(index).unpacked = parts;
}

std::vector<Part> FileSource::Cut(size_t index, int64_t size) {
  Input& input = inputs_.at(index);
  return SplitFile(Reopen(input), text_, size, input);
}

}  // namespace lakepact::source
