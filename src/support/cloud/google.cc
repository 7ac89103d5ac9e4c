#include <arrow/filesystem/gcsfs.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>
#include <arrow/util/io_util.h>
#include <arrow/util/key_value_metadata.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <list>
#include <mutex>

#include "support/base/text.h"
#include "support/cloud/bucket.h"
#include "support/columnar/status.h"
#include "support/io/path.h"
#include "support/io/spool.h"

namespace lakepact::cloud {
namespace {

namespace fs = arrow::fs;

// Google's client has retried already.
template <typename T>
T Require(arrow::Result<T> result) {
  if (result.ok()) return std::move(result).ValueUnsafe();
  constexpr const char* kHint =
      "check the credentials (GOOGLE_APPLICATION_CREDENTIALS) and what they permit";
  if (arrow::internal::ErrnoFromStatus(result.status()) == EACCES) {
    ThrowDenied(result.status().message(), kHint);
  }
  ThrowFault(false, result.status().message(), kHint);
}

int64_t Millis(const fs::FileInfo& info) {
  if (info.mtime() == fs::kNoTime) return 0;
  return std::chrono::duration_cast<std::chrono::milliseconds>(info.mtime().time_since_epoch())
      .count();
}

fs::GcsOptions Options(int attempts) {
  std::string endpoint = Variable("STORAGE_EMULATOR_HOST");
  if (endpoint.empty()) endpoint = Variable("CLOUD_STORAGE_EMULATOR_ENDPOINT");
  const bool is_emulator = !endpoint.empty();
  fs::GcsOptions options = is_emulator ? fs::GcsOptions::Anonymous() : fs::GcsOptions::Defaults();
  if (!is_emulator) endpoint = Variable("CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE");
  options.scheme = is_emulator ? "http" : "https";
  if (const size_t end = endpoint.find("://"); end != std::string::npos) {
    options.scheme = endpoint.substr(0, end);
    endpoint.erase(0, end + 3);
  }
  options.endpoint_override = endpoint.substr(0, endpoint.find('/'));
  options.retry_limit_seconds = 3.0 * attempts;
  return options;
}

// Google decompresses an object that is stored with `Content-Encoding: gzip` as it serves it. It
// then ignores ranges, and the object's size is not that of what arrives. Arrow has no way to ask
// for the stored bytes.
bool IsTranscoded(const arrow::KeyValueMetadata& metadata) {
  const auto value = [&](const char* name) { return AsciiLower(metadata.Get(name).ValueOr("")); };
  return value("Content-Encoding").contains("gzip") &&
         !value("Cache-Control").contains("no-transform");
}

// The readers take a `.gz` file of under four bytes for a truncated one, but an empty export is
// valid. So such content is compressed again.
std::shared_ptr<const InputFile> CompressIfTiny(std::shared_ptr<const InputFile> content) {
  if (content->size() >= 4) return content;
  const std::string bytes = content->ReadAll();
  const auto codec = columnar::Unwrap(arrow::util::Codec::Create(arrow::Compression::GZIP));
  std::array<char, 64> packed{};
  const int64_t size = columnar::Unwrap(
      codec->Compress(std::ssize(bytes), reinterpret_cast<const uint8_t*>(bytes.data()),
                      packed.size(), reinterpret_cast<uint8_t*>(packed.data())));
  const auto copy = std::make_shared<io::Spool>();
  copy->Append(std::span(packed).first(size));
  return copy;
}

std::shared_ptr<const InputFile> Download(arrow::io::InputStream& stream) {
  const auto copy = std::make_shared<io::Spool>();
  std::string block(size_t{1} << 20, '\0');
  while (const int64_t count = Require(stream.Read(std::ssize(block), block.data()))) {
    copy->Append(std::span(block).first(count));
  }
  return copy;
}

// The newest downloads, since a run opens each of its files several times. Thread-safe.
class Downloads {
 public:
  // Null if it is not kept.
  std::shared_ptr<const InputFile> Find(const std::string& id) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(copies_, id, &Copy::id);
    return found == copies_.end() ? nullptr : found->file;
  }

  void Keep(std::string id, std::shared_ptr<const InputFile> file) {
    const std::lock_guard lock(mutex_);
    bytes_ += file->size();
    copies_.push_back({std::move(id), std::move(file)});
    while (copies_.size() > 1 && (copies_.size() > kMostFiles || bytes_ > kMostBytes)) {
      bytes_ -= copies_.front().file->size();
      copies_.pop_front();
    }
  }

 private:
  static constexpr size_t kMostFiles = 128;
  static constexpr int64_t kMostBytes = int64_t{1} << 30;

  struct Copy {
    std::string id;
    std::shared_ptr<const InputFile> file;
  };

  std::mutex mutex_;
  std::list<Copy> copies_;
  int64_t bytes_ = 0;
};

// One generation of an object.
struct Generation {
  Piece Read(int64_t offset, int64_t length) const {
    Piece piece{.size = copy ? copy->size() : Require(file->GetSize()), .encoding = encoding};
    piece.bytes.resize(std::clamp<int64_t>(piece.size - offset, 0, length));
    if (piece.bytes.empty()) return piece;
    piece.bytes.resize(
        copy ? copy->ReadAt(offset, piece.bytes)
             : Require(file->ReadAt(offset, std::ssize(piece.bytes), piece.bytes.data())));
    return piece;
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file;
  // Of a transcoded object, which is read in its place.
  std::shared_ptr<const InputFile> copy;
  std::string encoding;
};

class GoogleBucket final : public Bucket {
 public:
  explicit GoogleBucket(std::string name)
      : Bucket(Retrier()),
        name_(std::move(name)),
        store_(columnar::Unwrap(fs::GcsFileSystem::Make(Options(retry.attempts())), codes::kIo,
                                "cannot reach Google Cloud Storage")) {}

  std::optional<Object> Head(const std::string& key) override {
    const fs::FileInfo info = Require(store_->GetFileInfo(io::Join(name_, key)));
    if (info.type() == fs::FileType::NotFound) return std::nullopt;
    return Object{
        .size = info.size(), .modified_ms = Millis(info), .is_folder = info.IsDirectory()};
  }

  // Arrow fetches every page. It shows a folder without a marker only when it lists in depth.
  std::optional<Page> List(const std::string& prefix, const std::string& /*from*/,
                           int limit) override {
    Page page;
    if (prefix.empty() && limit == 1) return page;  // Not worth listing the whole bucket.
    fs::FileSelector selector;
    selector.base_dir = io::Join(name_, prefix);
    selector.base_dir.pop_back();
    selector.allow_not_found = true;
    selector.recursive = true;
    selector.max_recursion = 1024;  // No key is longer.
    for (const fs::FileInfo& info : Require(store_->GetFileInfo(selector))) {
      std::string key = info.path().substr(name_.size() + 1);
      const size_t slash = key.find('/', prefix.size());
      if (slash == std::string::npos && !info.IsDirectory()) {
        page.entries.push_back({.path = key, .size = info.size(), .modified_ms = Millis(info)});
        continue;
      }
      key = key.substr(0, slash) + '/';
      if (!page.entries.empty() && page.entries.back().path == key) continue;
      page.entries.push_back({.path = std::move(key), .is_directory = true});
    }
    return page;
  }

  RangeReader Reader(const std::string& key) override {
    return [this, key, opened = std::optional<Generation>()](int64_t offset,
                                                             int64_t length) mutable {
      // The first call is the only one while the object is being opened.
      if (!opened) opened = Open(key);
      return opened.transform([&](const Generation& each) { return each.Read(offset, length); });
    };
  }

 private:
  std::optional<Generation> Open(const std::string& key) {
    auto file = store_->OpenInputFile(io::Join(name_, key));
    if (!file.ok() && !Head(key)) return std::nullopt;
    Generation opened{.file = Require(std::move(file))};
    const auto metadata = Require(opened.file->ReadMetadata());
    opened.encoding = metadata->Get("Content-Encoding").ValueOr("");
    if (!IsTranscoded(*metadata)) return opened;
    std::string id = metadata->Get("generation").ValueOr("") + "/" + key;
    opened.copy = downloads_.Find(id);
    if (opened.copy) return opened;
    opened.copy = CompressIfTiny(Download(*opened.file));
    downloads_.Keep(std::move(id), opened.copy);
    return opened;
  }

  std::string name_;
  std::shared_ptr<fs::GcsFileSystem> store_;
  Downloads downloads_;
};

}  // namespace

std::shared_ptr<Bucket> OpenGoogle(const Address& address) {
  return std::make_shared<GoogleBucket>(address.bucket);
}

}  // namespace lakepact::cloud
