#include "source/byte_stream.h"

#include <arrow/util/compression.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "columnar/status.h"
#include "source/spool.h"

namespace lakepact::source {
namespace {

struct Compression {
  arrow::Compression::type type;
  std::string_view name;
};

std::optional<Compression> DetectCompression(const InputFile& file) {
  std::array<char, 4> bytes{};
  const std::string_view magic(bytes.data(), file.ReadAt(0, bytes));
  if (magic.starts_with("\x1f\x8b")) return Compression{arrow::Compression::GZIP, "gzip"};
  const bool skippable_frame = (bytes[0] & 0xf0) == 0x50 && magic.ends_with("\x2a\x4d\x18");
  if (magic == "\x28\xb5\x2f\xfd" || skippable_frame) {
    return Compression{arrow::Compression::ZSTD, "zstd"};
  }
  return std::nullopt;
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

class DecompressedBytes final : public ByteStream {
 public:
  DecompressedBytes(const OpenFile& source, Compression compression)
      : stored_(source),
        path_(source.path),
        name_(compression.name),
        codec_(columnar::Unwrap(arrow::util::Codec::Create(compression.type))),
        decompressor_(columnar::Unwrap(codec_->MakeDecompressor())) {}

  size_t Read(std::span<char> out) override {
    size_t done = 0;
    while (done < out.size()) {
      if (pending_.empty()) pending_ = buffer_ = ReadBytes(stored_, 64 << 10);
      if (member_ended_) {
        if (pending_.empty()) break;
        columnar::Check(decompressor_->Reset());
      }
      done += Step(out.subspan(done));
    }
    return done;
  }

  double progress() const override { return stored_.progress(); }

 private:
  size_t Step(std::span<char> out) {
    const auto step = decompressor_->Decompress(pending_.size(),
                                                reinterpret_cast<const uint8_t*>(pending_.data()),
                                                out.size(), reinterpret_cast<uint8_t*>(out.data()));
    if (!step.ok()) Fail("is damaged");
    member_ended_ = decompressor_->IsFinished();
    if (!member_ended_ && step->bytes_read == 0 && step->bytes_written == 0) Fail("is truncated");
    pending_.remove_prefix(step->bytes_read);
    return step->bytes_written;
  }

  [[noreturn]] void Fail(std::string_view problem) const {
    throw Error(codes::kCorrupt,
                fmt::format("cannot read {}: its {} stream {}", path_, name_, problem),
                "check that the file was written and copied in full");
  }

  StoredBytes stored_;
  std::string path_;
  std::string_view name_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
  std::string buffer_;
  std::string_view pending_;
  bool member_ended_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> OpenContent(const OpenFile& source) {
  if (const auto compression = DetectCompression(*source.file)) {
    return std::make_unique<DecompressedBytes>(source, *compression);
  }
  return std::make_unique<StoredBytes>(source);
}

std::unique_ptr<ByteStream> OpenRange(const OpenFile& source, int64_t begin, int64_t end) {
  return std::make_unique<StoredBytes>(source, begin, end);
}

std::shared_ptr<const InputFile> Seekable(const OpenFile& source) {
  if (!DetectCompression(*source.file)) return source.file;
  const auto copy = std::make_shared<Spool>();
  const auto content = OpenContent(source);
  for (std::string bytes; !(bytes = ReadBytes(*content, 1 << 20)).empty();) copy->Append(bytes);
  return copy;
}

std::string ReadBytes(ByteStream& stream, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(stream.Read(bytes));
  return bytes;
}

}  // namespace lakepact::source
