#include "support/io/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/io/path.h"

namespace lakepact::io {
namespace {

constexpr size_t kPiece = 256 << 10;
constexpr const char* kNoFolder = "/dev/null/lakepact";

std::string SpillDirectory() {
  const char* const directory = std::getenv("TMPDIR");
  return directory == nullptr || *directory == '\0' ? "/tmp" : directory;
}

void Require(bool succeeded) {
  if (!succeeded) throw Error(codes::kInternal, "cannot encrypt a temporary file");
}

[[noreturn]] void FailSpill(int error) {
  throw Error(codes::kIo,
              fmt::format("cannot use the temporary folder {}: {}", SpillDirectory(),
                          std::generic_category().message(error)),
              "free some space there, set TMPDIR or raise --memory-limit");
}

// Repeats a positional read or write until all of `bytes` has moved.
template <typename Bytes, typename Call>
void Transfer(int fd, Bytes bytes, int64_t offset, Call call) {
  while (!bytes.empty()) {
    const ssize_t count = call(fd, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) FailSpill(count == 0 ? EIO : errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

// AES-256 in counter mode, from a place in the file on. The file only grows, so no part of the key
// stream serves twice.
class KeyStream {
 public:
  KeyStream(const SpillKey& key, int64_t offset) {
    constexpr int kBlock = 16;
    std::array<unsigned char, kBlock> counter{};
    for (int i = 0; i < 8; ++i) counter[kBlock - 1 - i] = (offset / kBlock) >> (8 * i) & 0xFF;
    Require(context_ != nullptr && EVP_EncryptInit_ex(context_.get(), EVP_aes_256_ctr(), nullptr,
                                                      key.data(), counter.data()) == 1);
    std::array<std::byte, kBlock> skipped{};
    Apply(std::span(skipped).first(offset % kBlock), skipped.data());
  }

  // Encrypts or decrypts the next bytes, at most `kPiece` of them. `out` may be where they lie.
  void Apply(std::span<const std::byte> bytes, std::byte* out) {
    int size = 0;
    Require(EVP_EncryptUpdate(context_.get(), reinterpret_cast<unsigned char*>(out), &size,
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())) == 1);
  }

 private:
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

}  // namespace

SpillKey NewSpillKey() {
  SpillKey key{};
  Require(::getentropy(key.data(), key.size()) == 0);
  return key;
}

SpillFolder::SpillFolder() : path_(Join(SpillDirectory(), "lakepact-XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr) path_ = kNoFolder;
}

SpillFolder::~SpillFolder() {
  std::error_code ignored;
  if (path_ != kNoFolder) std::filesystem::remove_all(path_, ignored);
}

SpillFile::SpillFile() {
  std::string path = Join(SpillDirectory(), "lakepact-XXXXXX");
  fd_ = ::mkostemp(path.data(), O_CLOEXEC);
  if (fd_ < 0) FailSpill(errno);
  ::unlink(path.c_str());
}

SpillFile::~SpillFile() { ::close(fd_); }

int64_t SpillFile::Append(std::span<const std::byte> bytes) {
  const int64_t offset = size_.fetch_add(std::ssize(bytes));
  KeyStream stream(key_, offset);
  std::vector<std::byte> sealed(std::min(bytes.size(), kPiece));
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    const auto piece = bytes.subspan(done, std::min(kPiece, bytes.size() - done));
    stream.Apply(piece, sealed.data());
    Transfer(fd_, std::span(sealed).first(piece.size()), offset + static_cast<int64_t>(done),
             ::pwrite);
  }
  return offset;
}

void SpillFile::Read(int64_t offset, std::span<std::byte> out) const {
  Transfer(fd_, out, offset, ::pread);
  KeyStream stream(key_, offset);
  for (size_t done = 0; done < out.size(); done += kPiece) {
    stream.Apply(out.subspan(done, std::min(kPiece, out.size() - done)), out.data() + done);
  }
}

}  // namespace lakepact::io
