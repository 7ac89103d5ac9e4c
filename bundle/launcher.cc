// The `lakepact` that a wheel puts on PATH. It becomes the real command, which lies in the Python
// package beside its libraries. An entry point in Python would take ten times as long to start.

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

// Where installers put packages, seen from the folder of scripts. The last is for `pip --target`.
constexpr const char* kCommands =
    "{../lib{,64}/python3*/{site,dist}-packages,..}/lakepact/_runtime/bin/lakepact";

// When the command's folder was filled. An installer may keep the file's own time.
double InstalledAt(char* command) {
  char* const slash = std::strrchr(command, '/');
  *slash = '\0';
  struct stat folder{};
  ::stat(command, &folder);
  *slash = '/';
  return static_cast<double>(folder.st_mtim.tv_sec) +
         static_cast<double>(folder.st_mtim.tv_nsec) / 1e9;
}

// Several Pythons may share one folder of scripts, and the last installation wrote this program.
const char* Newest(const glob_t& commands) {
  char* newest = commands.gl_pathv[0];
  for (size_t i = 1; i < commands.gl_pathc; ++i) {
    if (InstalledAt(commands.gl_pathv[i]) > InstalledAt(newest)) newest = commands.gl_pathv[i];
  }
  return newest;
}

int Fail(const char* what) {
  std::fprintf(stderr, "error[io]: cannot start lakepact: %s\n  hint: install the wheel again\n",
               what);
  return 2;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::array<char, PATH_MAX> self{};
  if (::readlink("/proc/self/exe", self.data(), self.size() - 1) < 0) {
    std::fputs("error[io]: cannot start lakepact: /proc is not mounted\n", stderr);
    return 2;
  }
  // The folder's name must not be read as a pattern, so its special characters are escaped.
  std::array<char, size_t{3} * PATH_MAX> pattern{};
  char* end = pattern.data();
  const char* const last_slash = std::strrchr(self.data(), '/');
  for (const char* at = self.data(); at <= last_slash; ++at) {
    if (std::strchr("\\*?[]{},", *at) != nullptr) *end++ = '\\';
    *end++ = *at;
  }
  std::memcpy(end, kCommands, std::strlen(kCommands) + 1);

  glob_t commands{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  if (::glob(pattern.data(), GLOB_BRACE, nullptr, &commands) != 0) {
    return Fail("its Python package is not installed beside it");
  }
  ::execv(Newest(commands), argv);
  return Fail(std::strerror(errno));  // NOLINT(concurrency-mt-unsafe)
}
