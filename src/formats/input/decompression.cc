#include "formats/input/decompression.h"

#include <arrow/util/compression.h>
#include <fmt/format.h>
#include <zstd.h>
#include <algorithm>
#include <new>
#include <optional>
#include <utility>

#include "formats/input/archive.h"
#include "formats/input/expansion.h"
#include "support/base/text.h"
#include "support/columnar/status.h"

namespace lakepact::source {
namespace {

bool IsGzip(std::string_view magic) { return magic.starts_with("\x1f\x8b"); }

bool IsZstd(std::string_view magic) {
  const bool is_skippable_frame =
      magic.size() == 4 && (magic[0] & 0xf0) == 0x50 && magic.ends_with("\x2a\x4d\x18");
  return is_skippable_frame || magic == "\x28\xb5\x2f\xfd";
}

bool IsBzip2OrXz(std::string_view magic) {
  const bool is_bzip2 = magic.size() == 4 && magic.starts_with("BZh") && IsDigit(magic[3]);
  return is_bzip2 || magic == "\3757zX";
}

// A stream is a series of members, each of which is compressed by itself.
class Unpacker {
 public:
  struct Step {
    size_t read = 0;
    size_t written = 0;
    bool member_ended = false;
  };

  virtual ~Unpacker() = default;
  virtual std::string_view name() const = 0;
  /// Nullopt if `in` is damaged.
  virtual std::optional<Step> Unpack(std::string_view in, std::span<char> out) = 0;
};

class GzipUnpacker final : public Unpacker {
 public:
  std::string_view name() const override { return "gzip"; }

  std::optional<Step> Unpack(std::string_view in, std::span<char> out) override {
    if (decompressor_->IsFinished()) {
      // Tapes and block devices pad a file with zeros.
      const size_t padding = std::min(in.find_first_not_of('\0'), in.size());
      if (padding > 0) return Step{.read = padding, .member_ended = true};
      columnar::Check(decompressor_->Reset());
    }
    const auto step =
        decompressor_->Decompress(std::ssize(in), reinterpret_cast<const uint8_t*>(in.data()),
                                  std::ssize(out), reinterpret_cast<uint8_t*>(out.data()));
    if (!step.ok()) return std::nullopt;
    return Step{.read = static_cast<size_t>(step->bytes_read),
                .written = static_cast<size_t>(step->bytes_written),
                .member_ended = decompressor_->IsFinished()};
  }

 private:
  std::unique_ptr<arrow::util::Codec> codec_ =
      columnar::Unwrap(arrow::util::Codec::Create(arrow::Compression::GZIP));
  std::shared_ptr<arrow::util::Decompressor> decompressor_ =
      columnar::Unwrap(codec_->MakeDecompressor());
};

// Arrow's codec has no way to allow the windows of `zstd --long`.
class ZstdUnpacker final : public Unpacker {
 public:
  ZstdUnpacker() {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::string_view name() const override { return "zstd"; }

  std::optional<Step> Unpack(std::string_view in, std::span<char> out) override {
    ZSTD_inBuffer from{.src = in.data(), .size = in.size(), .pos = 0};
    ZSTD_outBuffer to{.dst = out.data(), .size = out.size(), .pos = 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(result) != 0) return std::nullopt;
    return Step{.read = from.pos, .written = to.pos, .member_ended = result == 0};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class DecompressedBytes final : public ByteStream {
 public:
  DecompressedBytes(std::unique_ptr<ByteStream> packed, std::string_view magic, std::string path)
      : packed_(std::move(packed)), path_(std::move(path)) {
    if (IsGzip(magic)) {
      unpacker_ = std::make_unique<GzipUnpacker>();
    } else {
      unpacker_ = std::make_unique<ZstdUnpacker>();
    }
  }

  double progress() const override { return packed_->progress(); }

  size_t Read(std::span<char> out) override {
    size_t done = 0;
    while (done < out.size()) {
      if (pending_.empty()) pending_ = buffer_ = ReadBytes(*packed_, 64 << 10);
      if (member_ended_ && pending_.empty()) break;
      const std::optional<Unpacker::Step> step = unpacker_->Unpack(pending_, out.subspan(done));
      if (!step) Fail("is damaged");
      member_ended_ = step->member_ended;
      if (!member_ended_ && step->read == 0 && step->written == 0) Fail("is truncated");
      pending_.remove_prefix(step->read);
      done += step->written;
    }
    return done;
  }

 private:
  [[noreturn]] void Fail(std::string_view problem) const {
    throw Error(codes::kCorrupt,
                fmt::format("cannot read {}: its {} stream {}", path_, unpacker_->name(), problem),
                "check that the file was written and copied in full");
  }

  std::unique_ptr<ByteStream> packed_;
  std::string path_;
  std::unique_ptr<Unpacker> unpacker_;
  std::string buffer_;
  std::string_view pending_;
  bool member_ended_ = false;
};

// A stream whose first four bytes can be seen before they are read.
class PeekedBytes final : public ByteStream {
 public:
  explicit PeekedBytes(std::unique_ptr<ByteStream> bytes)
      : bytes_(std::move(bytes)), head_(ReadBytes(*bytes_, 4)) {}

  const std::string& head() const { return head_; }

  size_t Read(std::span<char> out) override {
    const size_t held = head_.copy(out.data(), out.size());
    head_.erase(0, held);
    return held + bytes_->Read(out.subspan(held));
  }

  double progress() const override { return bytes_->progress(); }

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::string head_;
};

std::unique_ptr<ByteStream> DecompressOnce(std::unique_ptr<ByteStream> packed,
                                           std::string_view magic, const OpenFile& file) {
  if (IsBzip2OrXz(magic))
    return LimitExpansion(UnpackBzip2OrXz(std::move(packed), file.path), file);
  return std::make_unique<DecompressedBytes>(std::move(packed), magic, file.path);
}

}  // namespace

bool IsCompressed(std::string_view magic) {
  return IsGzip(magic) || IsZstd(magic) || IsBzip2OrXz(magic);
}

std::unique_ptr<ByteStream> Decompress(std::unique_ptr<ByteStream> packed, std::string_view magic,
                                       const OpenFile& file) {
  auto content = std::make_unique<PeekedBytes>(DecompressOnce(std::move(packed), magic, file));
  const std::string inner = content->head();
  if (!IsCompressed(inner)) return content;
  return DecompressOnce(std::move(content), inner, file);
}

}  // namespace lakepact::source
