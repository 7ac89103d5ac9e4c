#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/ids.h"
#include "support/io/folders.h"
#include "support/io/path.h"
#include "support/io/staged_file.h"

namespace lakepact {
namespace {

[[noreturn]] void Fail(std::string_view action, std::string_view path, int error = errno) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  constexpr std::array kRefusals = {EACCES, EPERM,        EROFS, ENOTDIR,
                                    EISDIR, ENAMETOOLONG, ELOOP, EFBIG};
  throw Error(Diagnostic{.code = codes::kIo,
                         .message = fmt::format("cannot {} {}: {}", action, path,
                                                std::generic_category().message(error)),
                         .hint = full ? "free some disk space and run again" : "",
                         .is_lasting = std::ranges::contains(kRefusals, error)});
}

std::string Native(std::string_view path) {
  if (const std::string_view scheme = io::RemoteScheme(path); !scheme.empty()) {
    throw Error(codes::kUnsupported, fmt::format("{}:// locations are not supported", scheme),
                "use a path on the local disk");
  }
  return std::string(io::StripFileScheme(path));
}

std::string ParentOf(const std::string& path) {
  const std::string_view parent = io::Parent(path);
  return parent.empty() ? "." : std::string(parent);
}

class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }
  int get() const { return fd_; }

 private:
  int fd_;
};

Descriptor OpenDirectory(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

void SyncDirectory(const std::string& path) {
  const Descriptor directory = OpenDirectory(path);
  // EINVAL: some network file systems cannot sync a folder.
  if (directory.get() < 0 || (::fsync(directory.get()) != 0 && errno != EINVAL)) Fail("sync", path);
}

// `readdir` would fetch hundreds of entries.
bool HasEntries(const Descriptor& directory) {
  constexpr ssize_t kBytesOfDots = 48;
  std::array<dirent64, 2> entries;
  // glibc has a function for this call only from 2.30.
  return ::syscall(SYS_getdents64, directory.get(), entries.data(), sizeof entries) > kBytesOfDots;
}

// No folder gets an entry before its own name is durable. So one with entries is durable, while an
// empty one may be from a writer that has yet to sync it, or died first.
void MakeDirectories(const std::string& path) {
  const std::string parent = ParentOf(path);
  if (const Descriptor directory = OpenDirectory(path); directory.get() >= 0) {
    // An empty folder may be new and not yet synced. But if we cannot write to its parent, no
    // process with our rights has made it.
    if (HasEntries(directory) || ::access(parent.c_str(), R_OK | W_OK) != 0) return;
  } else if (errno == ENOENT) {
    if (parent != path) MakeDirectories(parent);
    if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) Fail("create the folder", path);
  } else if (errno == EACCES || errno == ENOTDIR) {
    // Creating the file will tell.
    return;
  } else {
    Fail("look up", path);
  }
  SyncDirectory(parent);
}

Descriptor CreateExclusive(const std::string& path) {
  for (int attempt = 1;; ++attempt) {
    MakeDirectories(ParentOf(path));
    const int fd = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0) return Descriptor(fd);
    // Others remove folders that are empty.
    if (errno != ENOENT || attempt == 2) Fail("create", path);
  }
}

class LocalInput final : public InputFile {
 public:
  LocalInput(std::string path, Descriptor fd, int64_t size)
      : path_(std::move(path)), fd_(std::move(fd)), size_(size) {}

  int64_t size() const override { return size_; }

  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    size_t done = 0;
    while (done < out.size()) {
      const ssize_t count = ::pread(fd_.get(), out.data() + done, out.size() - done, offset + done);
      if (count == 0) break;
      if (count > 0) {
        done += count;
      } else if (errno != EINTR) {
        Fail("read", path_);
      }
    }
    return done;
  }

 private:
  std::string path_;
  Descriptor fd_;
  int64_t size_;
};

class LocalOutput final : public OutputFile {
 public:
  explicit LocalOutput(std::string path) : path_(std::move(path)), fd_(CreateExclusive(path_)) {}
  ~LocalOutput() override {
    if (!keep_) ::unlink(path_.c_str());
  }

  void Write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = ::write(fd_.get(), bytes.data(), bytes.size());
      if (count >= 0) {
        bytes.remove_prefix(count);
        written_ += count;
      } else if (errno != EINTR) {
        Fail("write", path_);
      }
    }
    StartWriteback();
  }

  void Close() override {
    Sync();
    SyncDirectory(ParentOf(path_));
    keep_ = true;
  }

  void Sync() {
    if (::fsync(fd_.get()) != 0) Fail("write", path_);
  }
  const std::string& path() const { return path_; }

 private:
  // Lets the disk work while the caller computes, so that the final sync has little to wait for.
  void StartWriteback() {
#ifdef __linux__
    constexpr int64_t kStep = 4 << 20;
    if (written_ - handed_over_ < kStep) return;
    ::sync_file_range(fd_.get(), handed_over_, written_ - handed_over_, SYNC_FILE_RANGE_WRITE);
    handed_over_ = written_;
#endif
  }

  std::string path_;
  Descriptor fd_;
  int64_t written_ = 0;
  int64_t handed_over_ = 0;
  bool keep_ = false;
};

// Plain rename would overwrite. Some file systems lack the flag and others lack hard links.
bool MoveIfAbsent(const std::string& from, const std::string& to) {
#ifdef __linux__
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
    return true;
  }
  if (errno != EINVAL && errno != ENOSYS) return false;
#endif
  return ::link(from.c_str(), to.c_str()) == 0;
}

// Beside `target`.
std::string HiddenPath(const std::string& target) {
  return io::Join(ParentOf(target), fmt::format(".{}.tmp", NewUuid()));
}

class LocalDisk final : public FileSystem {
 public:
  std::optional<FileInfo> Stat(std::string_view path) override {
    struct stat status{};
    if (::stat(Native(path).c_str(), &status) != 0) {
      if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
      Fail("look up", path);
    }
    return FileInfo{.path = std::string(path),
                    .is_directory = S_ISDIR(status.st_mode),
                    .size = status.st_size,
                    .modified_ms = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000};
  }

  std::vector<FileInfo> List(std::string_view directory) override {
    std::vector<FileInfo> entries;
    for (const std::string& name : ListNames(directory)) {
      if (auto info = Stat(io::Join(directory, name))) entries.push_back(std::move(*info));
    }
    return entries;
  }

  std::vector<std::string> ListNames(std::string_view directory) override {
    DIR* const opened = ::opendir(Native(directory).c_str());
    if (opened == nullptr) {
      if (errno == ENOENT) return {};
      Fail("list", directory);
    }
    const std::unique_ptr<DIR, decltype([](DIR* open) { ::closedir(open); })> handle(opened);
    std::vector<std::string> names;
    while (true) {
      errno = 0;
      const dirent* const entry = ::readdir(handle.get());
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    if (errno != 0) Fail("list", directory);
    std::ranges::sort(names);
    return names;
  }

  std::unique_ptr<InputFile> Open(std::string_view path) override {
    // O_NONBLOCK: opening a pipe must not wait for its writer.
    Descriptor fd(::open(Native(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (fd.get() < 0 && errno == ENOENT) {
      throw Error(codes::kNotFound, fmt::format("{} does not exist", path));
    }
    struct stat status{};
    if (fd.get() < 0 || ::fstat(fd.get(), &status) != 0) Fail("read", path);
    if (S_ISDIR(status.st_mode)) Fail("read", path, EISDIR);
    if (!S_ISREG(status.st_mode)) {
      throw Error(
          Diagnostic{.code = codes::kIo,
                     .message = fmt::format("cannot read {}: it is not a regular file", path),
                     .is_lasting = true});
    }
    return std::make_unique<LocalInput>(std::string(path), std::move(fd), status.st_size);
  }

  std::unique_ptr<OutputFile> Create(std::string_view path) override {
    return std::make_unique<LocalOutput>(Native(path));
  }

  void Put(std::string_view path, std::string_view bytes) override {
    io::StagedFile staged(path);
    staged.Write(bytes);
    staged.Place();
  }

  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    io::StagedFile staged(path);
    staged.Write(bytes);
    return staged.PlaceIfAbsent();
  }

  void Delete(std::string_view path) override {
    if (std::remove(Native(path).c_str()) != 0 && errno != ENOENT) Fail("delete", path);
  }
};

}  // namespace

struct io::StagedFile::Impl {
  explicit Impl(std::string path) : target(std::move(path)), file(HiddenPath(target)) {}
  std::string target;
  LocalOutput file;
};

io::StagedFile::StagedFile(std::string_view path) : impl_(std::make_unique<Impl>(Native(path))) {}
io::StagedFile::~StagedFile() = default;

void io::StagedFile::Write(std::string_view bytes) { impl_->file.Write(bytes); }

bool io::StagedFile::PlaceIfAbsent() {
  impl_->file.Sync();
  const bool placed = MoveIfAbsent(impl_->file.path(), impl_->target);
  if (!placed && errno != EEXIST) Fail("write", impl_->target);
  // The folder is synced even if another writer's file was there first, since the caller may go on
  // to rely on that file.
  SyncDirectory(ParentOf(impl_->target));
  return placed;
}

void io::StagedFile::Place() {
  impl_->file.Sync();
  if (::rename(impl_->file.path().c_str(), impl_->target.c_str()) != 0)
    Fail("write", impl_->target);
  SyncDirectory(ParentOf(impl_->target));
}

void io::SyncFolder(const std::string& folder) {
  if (RemoteScheme(folder).empty() && LocalFileSystem().Stat(folder)) SyncDirectory(Native(folder));
}

void io::MoveLocalFolder(const std::string& from, const std::string& to) {
  MakeDirectories(ParentOf(to));
  if (::rename(from.c_str(), to.c_str()) != 0) Fail(fmt::format("move {} to", from), to);
  SyncDirectory(ParentOf(to));
  SyncDirectory(ParentOf(from));
}

FileSystem& LocalFileSystem() {
  static LocalDisk disk;
  return disk;
}

}  // namespace lakepact
