#include "sources/files/unfinished_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <utility>

#include "formats/input/companion_files.h"
#include "formats/reading/record_ends.h"
#include "sources/files/standard_input.h"
#include "sources/files/taken_files.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// A writer's clock may be ahead of ours, but a time far ahead must not hold a file back for good.
bool IsRecent(int64_t modified_ms) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::abs(now - std::chrono::milliseconds(modified_ms)) < std::chrono::minutes(1);
}

// The kernel grants a read lease only on a file that nobody has open for writing. It answers only
// the file's owner, and knows only this machine's writers.
bool IsOpenForWriting(std::string_view path) {
  const std::string native(io::StripFileScheme(path));
  const int descriptor = ::open(native.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  // A writer that opens the file during the lease sends us a signal. This one is ignored.
  const bool is_open = ::fcntl(descriptor, F_SETSIG, SIGURG) == 0 &&
                       ::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  ::close(descriptor);
  return is_open;
}

// Under another name, the file has been compressed since it was taken.
OpenFile OpenAsTaken(FileSystem& fs, const FoundFile& file, const TakenFile& taken) {
  OpenFile opened{file.path, fs.Open(file.path)};
  if (EscapeInvalidUtf8(io::BaseName(file.path)) != io::BaseName(taken.location))
    opened.file = Seekable(opened);
  return opened;
}

ContentComparison CompareUnpacked(FileSystem& fs, const FoundFile& file, const ReadOptions& options,
                                  const TakenFile& taken) {
  return {{file.path, fs.Open(file.path)}, LocationOf(file), options.text, taken.unpacked};
}

}  // namespace

FileProgress::FileProgress(FileSystem& fs, ReadOptions options)
    : fs_(fs), options_(std::move(options)) {}

bool FileProgress::IsBeingWritten(const FoundFile& file) const {
  // An object store shows an object only once it is whole.
  if (IsStandardInput(file.path) || !io::RemoteScheme(file.path).empty()) return false;
  if (!IsRecent(file.modified_ms) && !IsOpenForWriting(file.path)) return false;
  try {
    return LooksUnfinished(file);
  } catch (const Error& error) {
    // A compressed stream or a header that is cut off, or an upload that has just been renamed.
    if (error.code() != codes::kCorrupt && error.code() != codes::kNotFound) throw;
    return true;
  }
}

bool FileProgress::LooksUnfinished(const FoundFile& file) const {
  if (!file.named && HasTemporaryName(file.path)) return true;
  const OpenFile opened{file.path, fs_.Open(file.path)};
  if (opened.file->size() != file.size) return true;
  const std::optional<formats::Format> format = FormatOf(opened, file, options_);
  return format && FindEnding(opened, *format, options_.text) != Ending::kWhole;
}

bool FileProgress::UnpacksAlike(const FoundFile& file, const TakenFile& taken) const {
  return CompareUnpacked(fs_, file, options_, taken).is_same();
}

bool FileProgress::HasGrown(const FoundFile& file, const TakenFile& taken) const {
  return HasGrownFrom(OpenAsTaken(fs_, file, taken), taken.size, taken.digest) ||
         CompareUnpacked(fs_, file, options_, taken).has_grown();
}

std::optional<int64_t> FileProgress::CountEarlierRows(const FoundFile& file,
                                                      const TakenFile& taken) const {
  const OpenFile opened = OpenAsTaken(fs_, file, taken);
  const std::optional<formats::Format> format = FormatOf(opened, file, options_);
  if (!format) return std::nullopt;
  return CountEarlierRecords(opened, *format, options_.text, taken.size, taken.digest).or_else([&] {
    return CompareUnpacked(fs_, file, options_, taken).CountEarlierRecords(*format);
  });
}

}  // namespace lakepact::source
