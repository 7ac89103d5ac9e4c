#include "formats/reading/record_ends.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "formats/archive/members.h"
#include "formats/input/archive.h"
#include "formats/input/fingerprint.h"
#include "formats/reading/adapters.h"

namespace lakepact::source {
namespace {

class FileStart final : public InputFile {
 public:
  FileStart(std::shared_ptr<const InputFile> file, int64_t size)
      : file_(std::move(file)), size_(size) {}

  int64_t size() const override { return size_; }
  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return file_->ReadAt(offset,
                         out.first(std::clamp<int64_t>(size_ - offset, 0, std::ssize(out))));
  }

 private:
  std::shared_ptr<const InputFile> file_;
  int64_t size_;
};

OpenFile StartOf(const OpenFile& source, int64_t size) {
  return {source.path, std::make_shared<const FileStart>(source.file, size)};
}

bool StartsWithLineEnd(const InputFile& file, int64_t offset) {
  char c = 0;
  return file.ReadAt(offset, {&c, 1}) == 1 && (c == '\n' || c == '\r');
}

int64_t CountRecords(const OpenFile& source, formats::Format format, const TextOptions& options) {
  Input input{.path = source.path, .format = format};
  const auto cursor = AdapterOf(format).Open(source, options, {}, input);
  int64_t records = 0;
  for (Batch batch; cursor->Next(batch); batch = {}) records = batch.RowNumber(batch.rows - 1);
  return records;
}

}  // namespace

Ending FindEnding(const OpenFile& source, formats::Format format, const TextOptions& options) {
  if (source.file->size() == 0) return Ending::kEmpty;
  if (!IsArchive(source)) return AdapterOf(format).FindEnding(source, options);
  // An archive that is cut off cannot be listed.
  ArchiveReader archive(source);
  while (archive.Next()) {
  }
  return Ending::kWhole;
}

bool HasGrownFrom(const OpenFile& source, int64_t size, std::string_view digest) {
  return size < source.file->size() && DigestFile(*StartOf(source, size).file) == digest;
}

std::optional<int64_t> CountEarlierRecords(const OpenFile& source, formats::Format format,
                                           const TextOptions& options, int64_t size,
                                           std::string_view digest) {
  if (!HasGrownFrom(source, size, digest)) return std::nullopt;
  if (size == 0) return 0;
  const formats::FormatInfo& info = InfoOf(format);
  if (!info.can_grow || IsArchive(source)) return std::nullopt;
  // Some writers put the line end before a record.
  const bool is_text = info.values != formats::Values::kTyped;
  const int64_t end = size + (is_text && StartsWithLineEnd(*source.file, size) ? 1 : 0);
  if (FindEnding(StartOf(source, end), format, options) == Ending::kInsideRecord) {
    return std::nullopt;
  }
  return CountRecords(StartOf(source, size), format, options);
}

ContentComparison::ContentComparison(const OpenFile& source, std::string_view location,
                                     const TextOptions& options, std::span<const Unpacked> earlier)
    : options_(options) {
  if (earlier.empty()) return;
  const bool is_archive = IsArchive(source);
  std::vector<DataMember> members;
  if (is_archive) {
    members = UnpackMembers(source, options);
  } else {
    members.emplace_back().content = {source.path, Seekable(source)};
  }
  if (members.size() < earlier.size()) return;
  last_ = earlier.back();
  parts_.reserve(earlier.size());
  for (const auto& [member, then] : std::views::zip(members, earlier)) {
    const int64_t size = member.content.file->size();
    // Rows that an earlier member has gained would change the numbers of those after them.
    if (has_more_ || size < then.size) return;
    const OpenFile start = StartOf(member.content, then.size);
    const bool is_alike =
        is_archive && !then.label.empty()
            ? DigestWithName(UnpackedPath(location, member), *start.file) == then.label
            : DigestFile(*start.file) == then.digest;
    if (!is_alike) return;
    has_more_ = size > then.size;
    parts_.push_back(member.content);
  }
  starts_alike_ = true;
  has_more_ = has_more_ || members.size() > earlier.size();
}

std::optional<int64_t> ContentComparison::CountEarlierRecords(formats::Format format) const {
  if (!has_grown()) return std::nullopt;
  std::optional<int64_t> records =
      parts_.back().file->size() == last_.size
          ? CountRecords(parts_.back(), format, options_)
          : source::CountEarlierRecords(parts_.back(), format, options_, last_.size, last_.digest);
  for (size_t i = 0; records && i + 1 < parts_.size(); ++i) {
    *records += CountRecords(parts_[i], format, options_);
  }
  return records;
}

}  // namespace lakepact::source
