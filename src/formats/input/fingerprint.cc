#include "formats/input/fingerprint.h"

#define XXH_STATIC_LINKING_ONLY  // For a hash state on the stack.
#include <fmt/format.h>
#include <xxhash.h>
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "formats/format.h"
#include "formats/input/folder_columns.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

std::string ToHex(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

class DigestedBytes final : public ByteStream {
 public:
  DigestedBytes(std::unique_ptr<ByteStream> bytes, std::function<void(int64_t, std::string)> done)
      : bytes_(std::move(bytes)), done_(std::move(done)) {
    XXH3_128bits_reset(&state_);
  }

  size_t Read(std::span<char> out) override {
    const size_t count = bytes_->Read(out);
    XXH3_128bits_update(&state_, out.data(), count);
    size_ += static_cast<int64_t>(count);
    if (count < out.size()) done_(size_, ToHex(XXH3_128bits_digest(&state_)));
    return count;
  }

  double progress() const override { return bytes_->progress(); }

 private:
  XXH3_state_t state_{};
  std::unique_ptr<ByteStream> bytes_;
  std::function<void(int64_t, std::string)> done_;
  int64_t size_ = 0;
};

std::string DigestAfter(std::string_view prefix, const InputFile& file) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  XXH3_128bits_update(&state, prefix.data(), prefix.size());
  std::string buffer(std::min<int64_t>(file.size(), 256 << 10), '\0');
  for (int64_t offset = 0; offset < file.size(); offset += buffer.size()) {
    XXH3_128bits_update(&state, buffer.data(), file.ReadAt(offset, buffer));
  }
  return ToHex(XXH3_128bits_digest(&state));
}

}  // namespace

std::string DigestFile(const InputFile& file) { return DigestAfter("", file); }

std::string DigestText(std::string_view text) {
  return ToHex(XXH3_128bits(text.data(), text.size()));
}

std::unique_ptr<ByteStream> DigestWhileRead(std::unique_ptr<ByteStream> bytes,
                                            std::function<void(int64_t, std::string)> done) {
  return std::make_unique<DigestedBytes>(std::move(bytes), std::move(done));
}

std::string DigestWithName(std::string_view path, const InputFile& content) {
  std::string text(formats::WithoutCompression(io::BaseName(path)));
  for (const std::optional<std::string>& value : FolderColumns::Of(path).values) {
    text += value ? "/=" + *value : "/";
  }
  return DigestAfter(text + '\0', content);
}

std::string CombineDigests(std::vector<std::string> digests) {
  std::ranges::sort(digests);
  std::string all;
  for (const std::string& digest : digests) all += digest;
  return DigestText(all);
}

}  // namespace lakepact::source
