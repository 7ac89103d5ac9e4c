#include "sources/files/files.h"

#include <fmt/format.h>
#include <optional>
#include <utility>

#include "formats/csv/csv.h"
#include "formats/input/companion_files.h"
#include "formats/input/folder_columns.h"
#include "formats/parquet/source/parquet.h"
#include "formats/reading/detection.h"
#include "formats/reading/record_ends.h"
#include "sources/files/file_source.h"
#include "sources/files/locations.h"
#include "sources/files/standard_input.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

struct Inspected {
  Input input;
  std::optional<formats::Format> format;
};

// A producer that dies looks like the end of its data.
void RequireWholePipe(const OpenFile& source, formats::Format format, const TextOptions& options) {
  const Ending ending = FindEnding(source, format, options);
  if (ending == Ending::kEmpty) {
    throw Error(codes::kCorrupt, "standard input is empty",
                "check the command that writes it; to give no rows, pipe in a CSV header or []");
  }
  if (ending == Ending::kInsideRecord) {
    throw Error(
        codes::kCorrupt, "standard input ends inside a record",
        "check that the command that writes it has finished; whole CSV ends with a line end");
  }
}

Inspected Inspect(FileSystem& fs, const FoundFile& found, const ReadOptions& options) {
  const bool piped = IsStandardInput(found.path);
  const OpenFile source =
      piped ? StandardInput().content : OpenFile{found.path, fs.Open(found.path)};
  Inspected file;
  file.input = {.path = source.path,
                .size = source.file->size(),
                .location = piped ? StandardInput().location() : io::Absolute(found.path)};
  file.format = FormatOf(source, found, options);
  if (piped) {
    if (!file.format) file.format = SniffText(source);
    RequireWholePipe(source, *file.format, options.text);
  }
  if (file.format == formats::Format::kParquet) {
    file.input.columns = ReadParquetColumns(source);
    file.input.columns_known = true;
  } else if (file.format == formats::Format::kCsv || file.format == formats::Format::kTsv) {
    file.input.columns = ReadCsvColumns(source, SeparatorOf(*file.format), options.text);
    file.input.columns_known = !file.input.columns.empty();
  }
  if (file.input.columns_known) FolderColumns::Of(source.path).AddNamesTo(file.input.columns);
  return file;
}

Diagnostic UnknownFormat(const FoundFile& file) {
  return {
      .code = codes::kUnsupported,
      .message = fmt::format("{} is not a CSV, TSV, JSON, JSON Lines or Parquet file", file.path),
      .hint = fmt::format("the name must end in .csv, .tsv, .json, .jsonl or .parquet, and then "
                          "perhaps .gz or .zst{}",
                          file.named ? "; or pass --source-format"
                                     : "; if it is no data, start its name with _ or leave it out "
                                       "with a glob such as '*.csv'")};
}

bool MayBeData(FileSystem& fs, const FoundFile& file) {
  return file.named || !HoldsNoData({file.path, fs.Open(file.path)});
}

Diagnostic Skipped(Diagnostic problem) {
  problem.severity = Severity::kWarning;
  problem.message += ", so it is skipped";
  problem.hint = "a glob such as '*.csv' leaves other files out";
  return problem;
}

// Without `findings`, every file of an unknown format is refused.
std::unique_ptr<Source> Open(FileSystem& fs, const std::vector<std::string>& locations,
                             Diagnostics* findings, const ReadOptions& options) {
  const std::vector<FoundFile> found = FindFiles(fs, locations);
  std::vector<Inspected> files(found.size());
  ParallelFor(found.size(), [&](size_t i) { files[i] = Inspect(fs, found[i], options); });

  auto source = std::make_unique<FileSource>(fs, options.text);
  std::vector<Diagnostic> skipped;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].format) {
      files[i].input.format = *files[i].format;
      source->Add(std::move(files[i].input));
    } else if (findings == nullptr || MayBeData(fs, found[i])) {
      throw Error(UnknownFormat(found[i]));
    } else {
      skipped.push_back(UnknownFormat(found[i]));
    }
  }
  if (source->inputs().empty() && !skipped.empty()) throw Error(skipped.front());
  for (const Diagnostic& problem : skipped) findings->Add(Skipped(problem));
  return source;
}

}  // namespace

std::optional<formats::Format> FormatOf(const OpenFile& source, const FoundFile& found,
                                        const ReadOptions& options) {
  const std::optional<formats::Format> format = DetectFormat(source);
  return !format && found.named ? options.fallback : format;
}

std::unique_ptr<Source> OpenFiles(FileSystem& fs, const std::vector<std::string>& locations) {
  return Open(fs, locations, nullptr, {});
}

std::unique_ptr<Source> OpenFiles(FileSystem& fs, const std::vector<std::string>& locations,
                                  Diagnostics& findings, const ReadOptions& options) {
  return Open(fs, locations, &findings, options);
}

std::vector<std::string> PathsOfKnownFormat(FileSystem& fs, const std::vector<FoundFile>& files,
                                            Diagnostics& findings) {
  std::vector<std::string> paths;
  for (const FoundFile& file : files) {
    if (file.named || DetectFormat({file.path, fs.Open(file.path)})) {
      paths.push_back(file.path);
    } else if (MayBeData(fs, file)) {
      throw Error(UnknownFormat(file));
    } else {
      findings.Add(Skipped(UnknownFormat(file)));
    }
  }
  return paths;
}

}  // namespace lakepact::source
