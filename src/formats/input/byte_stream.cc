#include "formats/input/byte_stream.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "formats/input/decompression.h"
#include "formats/input/fingerprint.h"
#include "lakepact/diagnostic.h"
#include "support/io/spool.h"

namespace lakepact::source {
namespace {

std::string MagicOf(const InputFile& file) {
  std::string magic(4, '\0');
  magic.resize(file.ReadAt(0, magic));
  return magic;
}

class StoredBytes final : public ByteStream {
 public:
  explicit StoredBytes(const OpenFile& source) : StoredBytes(source, 0, source.file->size()) {}
  StoredBytes(OpenFile source, int64_t begin, int64_t end)
      : source_(std::move(source)), position_(begin), end_(end) {}

  size_t Read(std::span<char> out) override {
    out = out.first(std::min<size_t>(out.size(), end_ - position_));
    if (source_.file->ReadAt(position_, out) != out.size()) {
      throw Error(codes::kIo, fmt::format("{} shrank while it was being read", source_.path));
    }
    position_ += out.size();
    return out.size();
  }

  double progress() const override {
    return static_cast<double>(position_) / std::max<int64_t>(source_.file->size(), 1);
  }

  std::optional<int64_t> position() const override { return position_; }

 private:
  OpenFile source_;
  int64_t position_;
  int64_t end_;
};

class MemoryFile final : public InputFile {
 public:
  explicit MemoryFile(std::string bytes) : bytes_(std::move(bytes)) {}

  int64_t size() const override { return std::ssize(bytes_); }
  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return bytes_.copy(out.data(), out.size(), std::min(offset, size()));
  }

 private:
  std::string bytes_;
};

}  // namespace

std::shared_ptr<const InputFile> FileInMemory(std::string bytes) {
  return std::make_shared<MemoryFile>(std::move(bytes));
}

std::unique_ptr<ByteStream> OpenContent(const OpenFile& source) {
  auto stored = std::make_unique<StoredBytes>(source);
  const std::string magic = MagicOf(*source.file);
  if (!IsCompressed(magic)) return stored;
  auto content = Decompress(std::move(stored), magic, source);
  if (!source.on_decompressed) return content;
  return DigestWhileRead(std::move(content), source.on_decompressed);
}

std::unique_ptr<ByteStream> OpenRange(const OpenFile& source, int64_t begin, int64_t end) {
  return std::make_unique<StoredBytes>(source, begin, end);
}

std::shared_ptr<const InputFile> Seekable(const OpenFile& source) {
  if (!IsCompressed(MagicOf(*source.file))) return source.file;
  const auto copy = std::make_shared<io::Spool>();
  const auto content = OpenContent(source);
  for (std::string bytes; !(bytes = ReadBytes(*content, 1 << 20)).empty();) copy->Append(bytes);
  return copy;
}

std::string ReadBytes(ByteStream& stream, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(stream.Read(bytes));
  return bytes;
}

bool StartsWith(const OpenFile& source, std::string_view magic) {
  return ReadBytes(*OpenContent(source), magic.size()) == magic;
}

std::string LastBytes(const InputFile& file, int64_t size) {
  std::string bytes(std::min(size, file.size()), '\0');
  bytes.resize(file.ReadAt(file.size() - std::ssize(bytes), bytes));
  return bytes;
}

}  // namespace lakepact::source
