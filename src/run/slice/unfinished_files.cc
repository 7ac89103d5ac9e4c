#include "run/slice/unfinished_files.h"

#include <chrono>

#include "formats/input/companion_files.h"
#include "formats/reading/record_ends.h"
#include "run/plan/text_options.h"
#include "sources/files/standard_input.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

// A writer's clock may be ahead of ours, but a time far ahead must not hold a file back for good.
bool IsRecent(int64_t modified_ms) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::abs(now - std::chrono::milliseconds(modified_ms)) < std::chrono::minutes(1);
}

// Under another name, the file has been compressed since it was taken.
source::OpenFile OpenAsTaken(FileSystem& fs, const source::FoundFile& file,
                             const table::TakenFile& taken) {
  source::OpenFile opened{file.path, fs.Open(file.path)};
  if (EscapeInvalidUtf8(io::BaseName(file.path)) != io::BaseName(taken.location))
    opened.file = source::Seekable(opened);
  return opened;
}

}  // namespace

FileProgress::FileProgress(FileSystem& fs, const contract::Asset& asset, const InputChoice& choice)
    : fs_(fs) {
  // Opening the files says all this again.
  Diagnostics unsaid;
  const contract::Asset declared = Described(asset, choice, unsaid);
  options_ = {.fallback = formats::FormatNamed(declared.text_format.format),
              .text = TextOptionsFor(declared, unsaid)};
  options_.text.notify = nullptr;
}

bool FileProgress::IsBeingWritten(const source::FoundFile& file) const {
  // An object store shows an object only once it is whole.
  if (source::IsStandardInput(file.path) || !io::RemoteScheme(file.path).empty()) return false;
  if (!IsRecent(file.modified_ms)) return false;
  try {
    return LooksUnfinished(file);
  } catch (const Error& error) {
    // A compressed stream or a header that is cut off.
    if (error.code() != codes::kCorrupt) throw;
    return true;
  }
}

bool FileProgress::LooksUnfinished(const source::FoundFile& file) const {
  if (!file.named && source::HasTemporaryName(file.path)) return true;
  const source::OpenFile opened{file.path, fs_.Open(file.path)};
  if (opened.file->size() != file.size) return true;
  const std::optional<formats::Format> format = source::FormatOf(opened, file, options_);
  return format && source::FindEnding(opened, *format, options_.text) != source::Ending::kWhole;
}

bool FileProgress::HasGrown(const source::FoundFile& file, const table::TakenFile& taken) const {
  return source::HasGrownFrom(OpenAsTaken(fs_, file, taken), taken.size, taken.digest);
}

std::optional<int64_t> FileProgress::CountEarlierRows(const source::FoundFile& file,
                                                      const table::TakenFile& taken) const {
  const source::OpenFile opened = OpenAsTaken(fs_, file, taken);
  const std::optional<formats::Format> format = source::FormatOf(opened, file, options_);
  if (!format) return std::nullopt;
  return source::CountEarlierRecords(opened, *format, options_.text, taken.size, taken.digest);
}

}  // namespace lakepact::app
