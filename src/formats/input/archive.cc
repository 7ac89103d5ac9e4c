#include "formats/input/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <algorithm>
#include <clocale>
#include <cstdio>
#include <exception>
#include <new>
#include <utility>

#include "formats/input/expansion.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

constexpr int64_t kTarBlockSize = 512;
constexpr size_t kTarMagicOffset = 257;

constexpr std::string_view kEmptyZipMagic = "PK\5\6";

bool HasZipMagic(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with(kEmptyZipMagic);
}

// libarchive converts names to the character set of the thread's locale, which in "C" loses them.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { ::uselocale(previous_); }

 private:
  static inline const auto kLocale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = ::uselocale(kLocale);
};

}  // namespace

// A libarchive reader over our own bytes, with its failures as Errors.
class LibArchive {
 public:
  // Messages call the content `noun`, such as "zip archive".
  LibArchive(std::string path, std::string_view noun) : path_(std::move(path)), noun_(noun) {
    if (!handle_) throw std::bad_alloc();
  }

  archive* get() const { return handle_.get(); }

  void Open(std::unique_ptr<ByteStream> bytes) {
    bytes_ = std::move(bytes);
    archive_read_set_read_callback(get(), OnRead);
    archive_read_set_callback_data(get(), this);
    Check(archive_read_open1(get()));
  }

  void OpenSeekable(const OpenFile& file) {
    seekable_ = file;
    archive_read_set_seek_callback(get(), OnSeek);
    Open(OpenRange(file, 0, file.file->size()));
  }

  // Null at the end.
  archive_entry* NextEntry() {
    const Utf8Locale locale;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(get(), &entry);
    // A warning is about something like an unknown attribute. Reading checks the data itself.
    Check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
    if (status == ARCHIVE_EOF) return nullptr;
    if (archive_entry_pathname(entry) == nullptr) Fail("a member's name cannot be read");
    return entry;
  }

  size_t Read(std::span<char> out) {
    size_t done = 0;
    while (done < out.size()) {
      const la_ssize_t count = archive_read_data(get(), out.data() + done, out.size() - done);
      Check(count);
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  bool HasUnusedBytes() {
    return archive_filter_bytes(get(), -1) < position_ || !ReadBytes(*bytes_, 1).empty();
  }

  double progress() const { return bytes_->progress(); }

  void Check(int64_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= ARCHIVE_OK) return;
    const char* const reason = archive_error_string(get());
    Fail(reason != nullptr ? Trim(reason) : "its content is invalid");
  }

  [[noreturn]] void Fail(std::string_view reason) const {
    throw Error(codes::kCorrupt,
                fmt::format("cannot read {}: its {} is damaged or truncated ({})", path_, noun_,
                            Printable(reason)),
                "check that the file was written and copied in full");
  }

 private:
  static la_ssize_t OnRead(archive* /*handle*/, void* data, const void** block) {
    auto& self = *static_cast<LibArchive*>(data);
    try {
      const auto count = static_cast<la_ssize_t>(self.bytes_->Read(self.buffer_));
      *block = self.buffer_.data();
      self.position_ += count;
      return count;
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t OnSeek(archive* /*handle*/, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<LibArchive*>(data);
    const int64_t size = self.seekable_.file->size();
    int64_t base = whence == SEEK_END ? size : 0;
    if (whence == SEEK_CUR) base = self.position_;
    if (offset < -base || offset > size - base) return ARCHIVE_FATAL;
    self.position_ = base + offset;
    self.bytes_ = OpenRange(self.seekable_, self.position_, size);
    return self.position_;
  }

  std::string path_;
  std::string_view noun_;
  OpenFile seekable_;
  std::unique_ptr<ByteStream> bytes_;
  int64_t position_ = 0;
  std::string buffer_ = std::string(128 << 10, '\0');
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

namespace {

class Bzip2OrXzBytes final : public ByteStream {
 public:
  Bzip2OrXzBytes(std::unique_ptr<ByteStream> packed, const std::string& path)
      : archive_(path, "compressed stream") {
    archive_.Check(archive_read_support_filter_bzip2(archive_.get()));
    archive_.Check(archive_read_support_filter_xz(archive_.get()));
    archive_.Check(archive_read_support_format_raw(archive_.get()));
    archive_.Check(archive_read_support_format_empty(archive_.get()));
    archive_.Open(std::move(packed));
    // Bytes that no filter takes would come through as they are.
    if (archive_filter_count(archive_.get()) < 2) archive_.Fail("its header is invalid");
    ended_ = archive_.NextEntry() == nullptr;
  }

  size_t Read(std::span<char> out) override {
    const size_t count = ended_ ? 0 : archive_.Read(out);
    ended_ = ended_ || count < out.size();
    // A further stream whose header is damaged looks like the end.
    if (ended_ && archive_.HasUnusedBytes()) archive_.Fail("other bytes follow its end");
    return count;
  }

  double progress() const override { return archive_.progress(); }

 private:
  LibArchive archive_;
  bool ended_ = false;
};

}  // namespace

bool StartsLikeArchive(const OpenFile& file) {
  const std::string head = ReadBytes(*OpenContent(file), kTarBlockSize);
  if (head.size() < kTarBlockSize) return HasZipMagic(head);
  const auto magic = std::string_view(head).substr(kTarMagicOffset, 8);
  return HasZipMagic(head) || (magic.starts_with("ustar") && magic.contains('\0'));
}

ArchiveReader::ArchiveReader(OpenFile file)
    : file_(std::move(file)),
      is_zip_(HasZipMagic(ReadBytes(*OpenContent(file_), 4))),
      archive_(std::make_unique<LibArchive>(file_.path, "archive")) {
  // libarchive does not recognize a zip archive without members.
  if (StartsWith(file_, kEmptyZipMagic)) {
    archive_.reset();
    return;
  }
  if (is_zip_) {
    // This reader goes by the directory at the end, so it notices a file that is cut off.
    archive_->Check(archive_read_support_format_zip_seekable(archive_->get()));
    archive_->OpenSeekable({file_.path, Seekable(file_)});
    return;
  }
  archive_->Check(archive_read_support_format_tar(archive_->get()));
  // Reading on after an end marker finds joined archives, and reaches the checksum of a .tar.gz.
  archive_->Check(archive_read_set_options(archive_->get(), "tar:read_concatenated_archives"));
  if (auto content = OpenContent(file_); content->position()) {
    archive_->OpenSeekable(file_);
  } else {
    archive_->Open(LimitExpansion(std::move(content), file_));
  }
}

ArchiveReader::~ArchiveReader() = default;

std::optional<ArchiveReader::Member> ArchiveReader::Next() {
  if (!archive_) return std::nullopt;
  unread_ = 0;
  while (archive_entry* const entry = archive_->NextEntry()) {
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    member_size_ = archive_entry_size(entry);
    if (member_size_ < 0) archive_->Fail("a member's size is invalid");
    CheckExpansion(file_, member_size_);
    CheckExpansion(file_, total_size_ += member_size_);
    unread_ = member_size_;
    is_encrypted_ = archive_entry_is_encrypted(entry) != 0;
    return Member{.name = archive_entry_pathname(entry),
                  .size = member_size_,
                  .is_file = archive_entry_filetype(entry) == AE_IFREG &&
                             archive_entry_hardlink_is_set(entry) == 0};
  }
  // libarchive accepts a tar archive that is cut off between two members.
  archive* const handle = archive_->get();
  const int64_t marker = archive_filter_bytes(handle, 0) - archive_read_header_position(handle);
  if (!is_zip_ && marker < kTarBlockSize) archive_->Fail("it has no end marker");
  return std::nullopt;
}

size_t ArchiveReader::Read(std::span<char> out) {
  if (unread_ == 0) return 0;
  if (is_encrypted_) {
    throw Error(codes::kUnsupported, fmt::format("cannot read {}: it is encrypted", file_.path),
                "unpack it with its password, and load what it holds");
  }
  out = out.first(std::min<size_t>(out.size(), unread_));
  unread_ -= std::ssize(out);
  char extra = 0;
  if (archive_->Read(out) < out.size() || (unread_ == 0 && archive_->Read({&extra, 1}) > 0)) {
    archive_->Fail("a member does not have the size that it states");
  }
  return out.size();
}

double ArchiveReader::progress() const {
  return 1 - (static_cast<double>(unread_) / std::max<int64_t>(member_size_, 1));
}

std::unique_ptr<ByteStream> OpenZipMember(const OpenFile& file, std::string_view name) {
  auto archive = std::make_unique<ArchiveReader>(file);
  while (const auto member = archive->Next()) {
    if (member->is_file && EqualsIgnoreAsciiCase(member->name, name)) return archive;
  }
  return nullptr;
}

std::unique_ptr<ByteStream> UnpackBzip2OrXz(std::unique_ptr<ByteStream> packed,
                                            const std::string& path) {
  return std::make_unique<Bzip2OrXzBytes>(std::move(packed), path);
}

}  // namespace lakepact::source
