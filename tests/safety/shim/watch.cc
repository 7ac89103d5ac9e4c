// Stands between the program and the C library's file calls.

#include "watch.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

// The C library's own function of that name.
#define REAL(name) reinterpret_cast<decltype(&::name)>(::dlsym(RTLD_NEXT, #name))

namespace lakepact::shim {
namespace {

namespace fs = std::filesystem;

class Watcher {
 public:
  Watcher(const std::string& journal, Fault fault)
      : journal_(::open(journal.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)),
        fault_(std::move(fault)) {}

  // Nullopt outside the root.
  std::optional<fs::path> Relative(const fs::path& path) const {
    fs::path relative = (root_ / path).lexically_normal().lexically_relative(root_);
    if (relative.empty() || *relative.begin() == "..") return std::nullopt;
    return relative;
  }

  // `call` returns a negative number if it fails, and may set the argument for the journal.
  template <typename Call>
  ssize_t Run(std::string_view kind, const fs::path& path, const Call& call) {
    const std::scoped_lock lock(mutex_);
    const std::string_view effect = Strikes(kind, path) ? fault_.effect : std::string_view();
    if (!effect.empty()) Note("fault", true, path, "");
    if (effect == "stop") std::raise(SIGSTOP);
    // The write that fills a disk is a short one.
    const bool is_short = effect == "full" && kind == "write";
    full_ |= effect == "full";
    if (full_ && !is_short && (kind == "create" || kind == "mkdir" || kind == "write")) {
      return Fail(ENOSPC);
    }
    if (effect == "before") return Fail(EIO);
    std::string argument;
    const ssize_t result = call(argument, is_short);
    const int error = errno;
    Note(kind, result >= 0, path, argument);
    errno = error;
    return effect == "after" ? Fail(EIO) : result;
  }

 private:
  static ssize_t Fail(int error) {
    errno = error;
    return -1;
  }

  bool Strikes(std::string_view kind, const fs::path& path) {
    return kind == fault_.kind && path.parent_path() == fault_.folder && ++seen_ == fault_.count;
  }

  void Note(std::string_view kind, bool done, const fs::path& path,
            const std::string& argument) const {
    const std::string line =
        std::string(kind) + (done ? "\tdone\t" : "\tfailed\t") + path.string() + '\t' + argument;
    if (REAL(write)(journal_, (line + '\n').data(), line.size() + 1) <= std::ssize(line)) {
      std::abort();
    }
  }

  fs::path root_ = fs::current_path();
  int journal_;
  Fault fault_;
  std::mutex mutex_;
  int seen_ = 0;
  bool full_ = false;
};

// Never destroyed, since calls come until the process has ended.
constinit Watcher* watcher = nullptr;

std::optional<fs::path> Watched(const char* path) {
  return watcher != nullptr ? watcher->Relative(path) : std::nullopt;
}

std::optional<fs::path> Watched(int fd) {
  if (watcher == nullptr) return std::nullopt;
  std::error_code closed;
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(fd), closed);
  return path.is_absolute() ? watcher->Relative(path) : std::nullopt;
}

template <typename File, typename Call>
ssize_t Intercept(std::string_view kind, File file, const Call& call) {
  const std::optional<fs::path> path = Watched(file);
  return path ? watcher->Run(kind, *path, [&](std::string&, bool) { return call(); }) : call();
}

template <typename Call>
int Move(const char* from, const char* to, const Call& call) {
  const std::optional<fs::path> path = Watched(to);
  if (!path) return call();
  return watcher->Run("rename", *path, [&](std::string& argument, bool) {
    argument = Watched(from).value_or(from);
    return call();
  });
}

std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

}  // namespace

void Watch(const std::string& journal, Fault fault) {
  watcher = new Watcher(journal, std::move(fault));
}

#pragma GCC visibility push(default)
int Open(const char* path, int flags, ...) asm("open");
// The headers of glibc 2.28 turn `stat` into this call.
int Stat(int version, const char* path, struct stat* status) asm("__xstat");
DIR* OpenDirectory(const char* path) asm("opendir");
ssize_t Read(int fd, void* bytes, size_t size, off_t offset) asm("pread");
ssize_t Write(int fd, const void* bytes, size_t size) asm("write");
int Sync(int fd) asm("fsync");
int MakeDirectory(const char* path, mode_t mode) asm("mkdir");
int Rename(const char* from, const char* to) asm("rename");
int RenameAt(int from_fd, const char* from, int to_fd, const char* to,
             unsigned flags) asm("renameat2");
int Remove(const char* path) asm("remove");
int Unlink(const char* path) asm("unlink");
#pragma GCC visibility pop

int Open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return Intercept(has_mode ? "create" : "open", path,
                   [&] { return REAL(open)(path, flags, mode); });
}

int Stat(int /*version*/, const char* path, struct stat* status) {
  return Intercept("stat", path, [&] { return ::fstatat(AT_FDCWD, path, status, 0); });
}

DIR* OpenDirectory(const char* path) {
  DIR* opened = nullptr;
  const auto call = [&] {
    opened = REAL(opendir)(path);
    return opened != nullptr ? 0 : -1;
  };
  return Intercept("list", path, call) < 0 ? nullptr : opened;
}

ssize_t Read(int fd, void* bytes, size_t size, off_t offset) {
  return Intercept("read", fd, [&] { return REAL(pread)(fd, bytes, size, offset); });
}

ssize_t Write(int fd, const void* bytes, size_t size) {
  const std::optional<fs::path> path = Watched(fd);
  if (!path) return REAL(write)(fd, bytes, size);
  return watcher->Run("write", *path, [&](std::string& argument, bool is_short) {
    const ssize_t count = REAL(write)(fd, bytes, is_short ? size / 2 : size);
    if (count > 0) argument = Hex(std::string_view(static_cast<const char*>(bytes), count));
    return count;
  });
}

int Sync(int fd) {
  return Watched(fd) ? Intercept("sync", fd, [] { return 0; }) : REAL(fsync)(fd);
}

int MakeDirectory(const char* path, mode_t mode) {
  return Intercept("mkdir", path, [&] { return REAL(mkdir)(path, mode); });
}

int Rename(const char* from, const char* to) {
  return Move(from, to, [&] { return REAL(rename)(from, to); });
}

int RenameAt(int from_fd, const char* from, int to_fd, const char* to, unsigned flags) {
  return Move(from, to, [&] { return REAL(renameat2)(from_fd, from, to_fd, to, flags); });
}

int Remove(const char* path) {
  return Intercept("remove", path, [&] { return REAL(remove)(path); });
}

int Unlink(const char* path) {
  return Intercept("remove", path, [&] { return REAL(unlink)(path); });
}

}  // namespace lakepact::shim
