#include "sources/files/files.h"

#include <fmt/format.h>
#include <optional>
#include <utility>

#include "formats/input/companion_files.h"
#include "formats/reading/reading.h"
#include "formats/reading/record_ends.h"
#include "sources/files/file_source.h"
#include "sources/files/locations.h"
#include "sources/files/standard_input.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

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

// The result has no format if the file is of none that is known.
Input Inspect(FileSystem& fs, const FoundFile& found, const ReadOptions& options) {
  const bool piped = IsStandardInput(found.path);
  const OpenFile source =
      piped ? StandardInput().content : OpenFile{found.path, fs.Open(found.path)};
  Input input{.path = source.path,
              .size = source.file->size(),
              .format = FormatOf(source, found, options),
              .location = piped ? StandardInput().location() : io::Absolute(found.path)};
  if (piped) {
    if (!input.format) input.format = SniffText(source);
    RequireWholePipe(source, *input.format, options.text);
  }
  if (input.format) ReadHeading(source, options.text, input);
  return input;
}

Diagnostic UnknownFormat(const FoundFile& file) {
  return {
      .code = codes::kUnsupported,
      .message = fmt::format("{} is not a {} file", file.path, formats::ListTitles()),
      .hint = fmt::format("{}; {}", formats::DescribeExtensions(),
                          file.named ? "or pass --source-format"
                                     : "if it is no data, start its name with _ or leave it out "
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
  std::vector<Input> files(found.size());
  ParallelFor(found.size(), [&](size_t i) { files[i] = Inspect(fs, found[i], options); });

  auto source = std::make_unique<FileSource>(fs, options.text);
  std::vector<Diagnostic> skipped;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].format) {
      source->Add(std::move(files[i]));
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
  if (!found.named && !IsOfKnownFormat(source)) return std::nullopt;
  return DetectFormat(source, options.text, options.fallback);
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
    if (file.named || IsOfKnownFormat({file.path, fs.Open(file.path)})) {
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
