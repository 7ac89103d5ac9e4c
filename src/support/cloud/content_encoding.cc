#include "support/cloud/content_encoding.h"

#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "support/base/text.h"
#include "support/columnar/file.h"
#include "support/columnar/status.h"
#include "support/io/spool.h"

namespace lakepact::cloud {
namespace {

struct Coding {
  std::string_view name;
  arrow::Compression::type codec;
  // Empty if the bytes do not show the coding.
  std::string_view magic;
};

// Arrow's gzip codec also reads zlib's format, which HTTP calls deflate.
constexpr auto kCodings = std::to_array<Coding>({
    {"gzip", arrow::Compression::GZIP, "\x1f\x8b"},
    {"x-gzip", arrow::Compression::GZIP, "\x1f\x8b"},
    {"zstd", arrow::Compression::ZSTD, "\x28\xb5\x2f\xfd"},
    {"deflate", arrow::Compression::GZIP, ""},
    {"br", arrow::Compression::BROTLI, ""},
});

// The header is a list, as in `gzip, aws-chunked`. Null if it names no compression.
const Coding* FindCoding(std::string_view encoding) {
  const Coding* last = nullptr;
  for (const std::string_view name : Split(encoding, ',')) {
    const auto* const found = std::ranges::find(kCodings, AsciiLower(Trim(name)), &Coding::name);
    if (found != kCodings.end()) last = found;
  }
  return last;
}

std::unique_ptr<InputFile> Decompress(std::shared_ptr<const InputFile> stored, const Coding& coding,
                                      std::string_view path) {
  const auto codec = columnar::Unwrap(arrow::util::Codec::Create(coding.codec));
  const auto stream = columnar::Unwrap(
      arrow::io::CompressedInputStream::Make(codec.get(), columnar::ToArrow(std::move(stored))));
  const std::string context =
      fmt::format("cannot read {} by its Content-Encoding, {}", path, coding.name);
  auto content = std::make_unique<io::Spool>();
  std::string block(size_t{256} << 10, '\0');
  while (const int64_t count = columnar::Unwrap(stream->Read(std::ssize(block), block.data()),
                                                codes::kCorrupt, context)) {
    content->Append(std::span(block).first(count));
  }
  return content;
}

class CompressedObject final : public InputFile {
 public:
  CompressedObject(std::unique_ptr<InputFile> stored, const Coding& coding, std::string_view path)
      : stored_(std::move(stored)), coding_(coding), path_(path) {}

  int64_t size() const override { return stored_->size(); }

  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return stored_->ReadAt(offset, out);
  }

  std::string ReadAll() const override { return Decompress(stored_, coding_, path_)->ReadAll(); }

 private:
  std::shared_ptr<const InputFile> stored_;
  const Coding& coding_;
  std::string path_;
};

}  // namespace

std::unique_ptr<InputFile> Decode(std::unique_ptr<InputFile> stored, std::string_view encoding,
                                  std::string_view path) {
  const Coding* const coding = FindCoding(encoding);
  if (coding == nullptr) return stored;
  if (coding->magic.empty()) return Decompress(std::move(stored), *coding, path);
  std::string start(coding->magic.size(), '\0');
  stored->ReadAt(0, start);
  // The store has decompressed it already, or the header is wrong.
  if (start != coding->magic) return stored;
  return std::make_unique<CompressedObject>(std::move(stored), *coding, path);
}

}  // namespace lakepact::cloud
