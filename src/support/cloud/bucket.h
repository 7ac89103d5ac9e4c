#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"
#include "support/cloud/address.h"
#include "support/cloud/retry.h"

namespace lakepact::cloud {

/// The name of the user metadata that tells whose conditional create made an object.
inline constexpr const char* kWriterMetadata = "lakepactwriter";

struct Object {
  int64_t size = 0;
  int64_t modified_ms = 0;
  bool is_folder = false;
  std::string writer;
};

struct Piece {
  std::string bytes;
  /// Of the whole object.
  int64_t size = 0;
  /// Changes when the object is replaced.
  std::string version;
  /// The object's `Content-Encoding`.
  std::string encoding;
};

struct Page {
  /// Their paths are whole keys; a folder's may end in a slash.
  std::vector<FileInfo> entries;
  /// Empty on the last page.
  std::string next;
};

/// One bucket or container, as its SDK presents it. Each call makes one attempt, and throws what
/// `ThrowFault` does. Thread-safe.
class Bucket {
 public:
  /// Nullopt if there is no such object.
  using RangeReader = std::function<std::optional<Piece>(int64_t offset, int64_t length)>;

  explicit Bucket(Retrier retry) : retry(std::move(retry)) {}
  virtual ~Bucket() = default;

  virtual std::optional<Object> Head(const std::string& key) = 0;
  /// What lies directly under `prefix`; `limit` is a hint. Nullopt if there is no such bucket.
  virtual std::optional<Page> List(const std::string& prefix, const std::string& from,
                                   int limit) = 0;
  /// Whether `List` takes any start of a key, and not only a folder with its slash.
  virtual bool ListsAnyPrefix() const { return false; }
  virtual RangeReader Reader(const std::string& key) = 0;

  Retrier retry;
};

class WritableBucket : public Bucket {
 public:
  using Bucket::Bucket;

  virtual void Put(const std::string& key, std::string_view bytes) = 0;
  /// False if the store says that the key is taken.
  virtual bool PutIfAbsent(const std::string& key, std::string_view bytes,
                           const std::string& writer) = 0;
  virtual void Delete(const std::string& key) = 0;

  /// Returns the upload's id.
  virtual std::string BeginUpload(const std::string& key) = 0;
  /// Parts count from 1. Returns the part's receipt.
  virtual std::string PutPart(const std::string& key, const std::string& upload, int number,
                              std::string_view bytes) = 0;
  /// False if the store knows no such upload, as when it is complete already.
  virtual bool CompleteUpload(const std::string& key, const std::string& upload,
                              const std::vector<std::string>& receipts) = 0;
  virtual void AbortUpload(const std::string& key, const std::string& upload) = 0;
};

std::shared_ptr<WritableBucket> OpenS3(const Address& address);
std::shared_ptr<WritableBucket> OpenAzure(const Address& address);
std::shared_ptr<Bucket> OpenGoogle(const Address& address);

/// Reads by ranges, and applies the `Content-Encoding`. Throws Error with kNotFound if there is no
/// such object.
std::unique_ptr<InputFile> OpenObject(std::shared_ptr<Bucket> bucket, const std::string& key,
                                      std::string_view path);

/// Uploads in parts, several at a time.
std::unique_ptr<OutputFile> CreateObject(std::shared_ptr<WritableBucket> bucket, std::string key,
                                         std::string_view path);

/// An environment variable; empty if it is not set.
std::string Variable(const char* name);

}  // namespace lakepact::cloud
