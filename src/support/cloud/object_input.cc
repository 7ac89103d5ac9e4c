#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/cloud/bucket.h"
#include "support/cloud/content_encoding.h"

namespace lakepact::cloud {
namespace {

constexpr int64_t kFirstWindow = 256 << 10;
constexpr int64_t kLargestWindow = 8 << 20;
constexpr int64_t kBytesPerFile = 32 << 20;
// Once all open files together hold this many bytes, each may keep only `kBytesPerFileIfShort`.
constexpr int64_t kBytesInAll = 128 << 20;
constexpr int64_t kBytesPerFileIfShort = 1 << 20;
// A window that none of this many reads has used is assumed to have no reader any more.
constexpr int64_t kIdleReads = 512;

std::atomic<int64_t> all_bytes = 0;

// Readers ask for little at a time, at several places at once: one for each Parquet column. So a
// request fetches a window, which doubles while its reader goes straight on.
class ObjectInput final : public InputFile {
 public:
  ObjectInput(std::shared_ptr<Bucket> bucket, const std::string& key, std::string_view path)
      : bucket_(std::move(bucket)), reader_(bucket_->Reader(key)), path_(path) {
    std::optional<Piece> first = Fetch(0, kFirstWindow);
    if (!first) throw Error(codes::kNotFound, fmt::format("{} does not exist", path));
    size_ = first->size;
    version_ = std::move(first->version);
    encoding_ = std::move(first->encoding);
    Keep(0, std::move(first->bytes));
  }

  ~ObjectInput() override { all_bytes -= bytes_; }

  int64_t size() const override { return size_; }
  const std::string& encoding() const { return encoding_; }

  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    if (offset < 0 || offset >= size_) return 0;
    out = out.first(std::min<size_t>(out.size(), size_ - offset));
    for (std::span<char> rest = out; !rest.empty();) {
      const size_t count = ReadSome(offset, rest);
      offset += static_cast<int64_t>(count);
      rest = rest.subspan(count);
    }
    return out.size();
  }

 private:
  struct Window {
    int64_t offset = 0;
    std::string bytes;
    int64_t last_read = 0;

    int64_t end() const { return offset + std::ssize(bytes); }
  };
  using Windows = std::list<Window>;

  size_t ReadSome(int64_t offset, std::span<char> out) const {
    std::unique_lock lock(mutex_);
    ++reads_;
    const auto held = std::ranges::find_if(
        windows_, [&](const Window& each) { return each.offset <= offset && offset < each.end(); });
    if (held != windows_.end()) {
      held->last_read = reads_;
      windows_.splice(windows_.begin(), windows_, held);
      return held->bytes.copy(out.data(), out.size(), offset - held->offset);
    }
    int64_t ahead = kFirstWindow;
    if (const auto before = std::ranges::find(windows_, offset, &Window::end);
        before != windows_.end()) {
      const int64_t share = Allowance() / std::ssize(windows_);
      ahead = std::max(ahead, std::min(2 * std::ssize(before->bytes), share));
      Drop(before);
    }
    lock.unlock();
    std::optional<Piece> piece =
        Fetch(offset, std::min({std::max(ahead, std::ssize(out)), kLargestWindow, size_ - offset}));
    if (!piece) throw Error(codes::kNotFound, fmt::format("{} was removed meanwhile", path_));
    if (piece->version != version_ || piece->size != size_) {
      throw Error(codes::kIo, fmt::format("{} was replaced while it was being read", path_),
                  "run again");
    }
    const size_t count = piece->bytes.copy(out.data(), out.size());
    lock.lock();
    Keep(offset, std::move(piece->bytes));
    return count;
  }

  std::optional<Piece> Fetch(int64_t offset, int64_t length) const {
    return bucket_->retry("read", path_, [&] {
      std::optional<Piece> piece = reader_(offset, length);
      if (!piece) return piece;
      const int64_t expected = std::clamp<int64_t>(piece->size - offset, 0, length);
      if (std::ssize(piece->bytes) < expected) ThrowFault(true, "the reply was cut short");
      if (std::ssize(piece->bytes) > expected) ThrowFault(false, "the store ignores ranges");
      return piece;
    });
  }

  static int64_t Allowance() {
    return all_bytes > kBytesInAll ? kBytesPerFileIfShort : kBytesPerFile;
  }

  void Keep(int64_t offset, std::string bytes) const {
    bytes_ += std::ssize(bytes);
    all_bytes += std::ssize(bytes);
    windows_.push_front({offset, std::move(bytes), reads_});
    while (windows_.size() > 1 &&
           (bytes_ > Allowance() || reads_ - windows_.back().last_read > kIdleReads)) {
      Drop(std::prev(windows_.end()));
    }
  }

  void Drop(Windows::iterator window) const {
    bytes_ -= std::ssize(window->bytes);
    all_bytes -= std::ssize(window->bytes);
    windows_.erase(window);
  }

  std::shared_ptr<Bucket> bucket_;
  Bucket::RangeReader reader_;
  std::string path_;
  int64_t size_ = 0;
  std::string version_;
  std::string encoding_;

  mutable std::mutex mutex_;
  // The most recently read comes first.
  mutable Windows windows_;
  mutable int64_t bytes_ = 0;
  mutable int64_t reads_ = 0;
};

}  // namespace

std::unique_ptr<InputFile> OpenObject(std::shared_ptr<Bucket> bucket, const std::string& key,
                                      std::string_view path) {
  auto object = std::make_unique<ObjectInput>(std::move(bucket), key, path);
  const std::string encoding = object->encoding();
  return Decode(std::move(object), encoding, path);
}

}  // namespace lakepact::cloud
