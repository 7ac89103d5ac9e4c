#include "formats/input/expansion.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::source {
namespace {

constexpr int64_t kMaxExpansionRatio = 200;
constexpr int64_t kFreeExpansionMib = 256;

class LimitedBytes final : public ByteStream {
 public:
  LimitedBytes(std::unique_ptr<ByteStream> content, OpenFile file)
      : content_(std::move(content)), file_(std::move(file)) {}

  size_t Read(std::span<char> out) override {
    const size_t count = content_->Read(out);
    bytes_ += static_cast<int64_t>(count);
    CheckExpansion(file_, bytes_);
    return count;
  }

  double progress() const override { return content_->progress(); }

 private:
  std::unique_ptr<ByteStream> content_;
  OpenFile file_;
  int64_t bytes_ = 0;
};

}  // namespace

void CheckExpansion(const OpenFile& file, int64_t bytes) {
  if (bytes <= std::max(kFreeExpansionMib << 20, kMaxExpansionRatio * file.file->size())) return;
  throw Error(codes::kUnsupported,
              fmt::format("cannot read {}: it expands to more than {} MiB and more than {} times "
                          "its size",
                          file.path, kFreeExpansionMib, kMaxExpansionRatio),
              "if you trust it, unpack it and load what it holds");
}

std::unique_ptr<ByteStream> LimitExpansion(std::unique_ptr<ByteStream> content, OpenFile file) {
  return std::make_unique<LimitedBytes>(std::move(content), std::move(file));
}

}  // namespace lakepact::source
