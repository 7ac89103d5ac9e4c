#include "support/cloud/object_store.h"

#include <fmt/format.h>
#include <algorithm>
#include <mutex>
#include <tuple>
#include <type_traits>
#include <utility>

#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::cloud {
namespace {

constexpr int kPageSize = 1000;

std::string KeyOf(std::string_view path) { return Address::Parse(path).key; }

std::string PrefixOf(const std::string& key) { return key.empty() ? key : key + "/"; }

// Some stores list finer times than they give for one object.
int64_t WholeSeconds(int64_t millis) { return millis - millis % 1000; }

// Tools mark a folder with an empty object of the same name.
void DropFolderMarkers(std::vector<FileInfo>& entries) {
  std::ranges::sort(entries, {}, [](const FileInfo& entry) {
    return std::tuple<const std::string&, bool>(entry.path, !entry.is_directory);
  });
  const auto is_marker = [](const FileInfo& first, const FileInfo& second) {
    return first.path == second.path && second.size == 0;
  };
  entries.erase(std::ranges::unique(entries, is_marker).begin(), entries.end());
}

// Nullopt if the store denies the request.
template <typename Request>
std::optional<std::invoke_result_t<Request>> IfPermitted(const Request& request) {
  try {
    return std::optional<std::invoke_result_t<Request>>(std::in_place, request());
  } catch (const Error& error) {
    if (error.code() != codes::kDenied) throw;
    return std::nullopt;
  }
}

class ObjectStore final : public FileSystem {
 public:
  explicit ObjectStore(std::shared_ptr<Bucket> bucket)
      : bucket_(std::move(bucket)), writable_(std::dynamic_pointer_cast<WritableBucket>(bucket_)) {}

  std::optional<FileInfo> Stat(std::string_view path) override {
    const std::string key = KeyOf(path);
    const std::optional<Object> object = key.empty() ? std::nullopt : Head(key, path);
    FileInfo info{.path = std::string(path)};
    info.is_directory =
        (object && object->is_folder) || ((!object || object->size == 0) && IsFolder(key, path));
    if (info.is_directory) return info;
    if (!object) return std::nullopt;
    info.size = object->size;
    info.modified_ms = WholeSeconds(object->modified_ms);
    return info;
  }

  std::vector<FileInfo> List(std::string_view directory) override {
    return ListStartingWith(directory, "");
  }

  std::vector<FileInfo> ListStartingWith(std::string_view directory,
                                         std::string_view start) override {
    const std::string prefix = PrefixOf(KeyOf(directory));
    const std::string asked = bucket_->ListsAnyPrefix() ? prefix + std::string(start) : prefix;
    std::vector<FileInfo> entries;
    std::string next;
    do {
      Page page = ListPage(asked, next, kPageSize, directory).value_or(Page());
      for (FileInfo& entry : page.entries) {
        if (entry.path.size() <= prefix.size()) continue;  // The folder's own marker.
        std::string_view name = std::string_view(entry.path).substr(prefix.size());
        if (!name.starts_with(start)) continue;
        if (name.ends_with('/')) name.remove_suffix(1);
        if (name.ends_with("_$folder$")) continue;  // Hadoop's marker.
        if (name.empty() || name == "." || name == "..") {
          throw Error(codes::kUnsupported,
                      fmt::format("{} holds a folder named \"{}\"", directory, name),
                      "rename the objects whose keys have //, /./ or /../ in them");
        }
        entry.path = io::Join(directory, name);
        entry.modified_ms = WholeSeconds(entry.modified_ms);
        entries.push_back(std::move(entry));
      }
      next = std::move(page.next);
    } while (!next.empty());
    DropFolderMarkers(entries);
    return entries;
  }

  std::vector<std::string> ListNames(std::string_view directory) override {
    std::vector<std::string> names;
    for (const FileInfo& entry : List(directory)) names.emplace_back(io::BaseName(entry.path));
    return names;
  }

  std::unique_ptr<InputFile> Open(std::string_view path) override {
    const std::string key = FileKey(path);
    auto file = UnlessAbsent(key, path, [&] { return OpenObject(bucket_, key, path); });
    if (!file) throw Error(codes::kNotFound, fmt::format("{} does not exist", path));
    return file;
  }

  std::unique_ptr<OutputFile> Create(std::string_view path) override {
    return CreateObject(writable_, KeyToWrite(path), path);
  }

  void Put(std::string_view path, std::string_view bytes) override {
    const std::string key = KeyToWrite(path);
    bucket_->retry("write", path, [&] { writable_->Put(key, bytes); });
  }

  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    return CreateOnce(KeyToWrite(path), path, bytes);
  }

  void Delete(std::string_view path) override {
    const std::string key = KeyToWrite(path);
    bucket_->retry("delete", path, [&] { writable_->Delete(key); });
  }

 private:
  static std::string FileKey(std::string_view path) {
    std::string key = KeyOf(path);
    if (key.empty()) throw Error(codes::kIo, fmt::format("{} is a bucket, not a file", path));
    return key;
  }

  std::optional<Object> Head(const std::string& key, std::string_view path) {
    return UnlessAbsent(key, path, [&] {
      return bucket_->retry("look at", path, [&] { return bucket_->Head(key); });
    });
  }

  // Under a policy for `landing/*`, a request for the key `landing` is denied. So may be one for a
  // key inside that is not there. Returns an empty result if a listing shows no such object.
  template <typename Request>
  std::invoke_result_t<Request> UnlessAbsent(const std::string& key, std::string_view path,
                                             const Request& request) {
    if (auto result = IfPermitted(request)) return *std::move(result);
    if (IsAbsent(key, path)) return {};
    // This reports the denial, unless the object has only just been created.
    return request();
  }

  bool IsAbsent(const std::string& key, std::string_view path) {
    const auto first_under = [&](const std::string& prefix) {
      return IfPermitted([&] { return FirstKey(prefix, path).value_or(""); });
    };
    if (!bucket_->ListsAnyPrefix()) return !first_under(key + "/").value_or("").empty();
    if (const std::optional<std::string> first = first_under(key)) return *first != key;
    return first_under(key + "/").has_value();
  }

  std::optional<Page> ListPage(const std::string& prefix, const std::string& from, int limit,
                               std::string_view path) {
    return bucket_->retry("list", path, [&] { return bucket_->List(prefix, from, limit); });
  }

  // Empty if no key starts with `prefix`; nullopt if there is no such bucket.
  std::optional<std::string> FirstKey(const std::string& prefix, std::string_view path) {
    for (std::string next;;) {
      const std::optional<Page> page = ListPage(prefix, next, 1, path);
      if (!page) return std::nullopt;
      if (!page->entries.empty()) return page->entries.front().path;
      next = page->next;
      if (next.empty()) return "";
    }
  }

  bool IsFolder(const std::string& key, std::string_view path) {
    const std::optional<std::string> first = FirstKey(PrefixOf(key), path);
    return first && (key.empty() || !first->empty());
  }

  // "Taken" may be the answer to a repeat of a request that succeeded, and HTTP clients repeat some
  // without telling. So every refusal is followed by a look at who wrote the object.
  bool CreateOnce(const std::string& key, std::string_view path, std::string_view bytes) {
    const std::string writer = NewUuid();
    if (bucket_->retry("write", path, [&] { return writable_->PutIfAbsent(key, bytes, writer); })) {
      return true;
    }
    if (const std::optional<Object> stored = Head(key, path)) {
      if (!stored->writer.empty()) return stored->writer == writer;
      // Another program wrote it, or the store keeps no metadata.
      if (stored->size != std::ssize(bytes)) return false;
      if (const std::optional<std::string> content = ReadIfExists(path)) return *content == bytes;
    }
    throw Error(codes::kIo, fmt::format("cannot tell who created {}: it is gone already", path),
                "run again");
  }

  std::string KeyToWrite(std::string_view path) {
    std::string key = FileKey(path);
    if (!writable_) {
      throw Error(
          codes::kUnsupported,
          fmt::format("cannot write {}: {}:// is for sources only", path, io::RemoteScheme(path)),
          "put the warehouse on the local disk, s3:// or abfss://");
    }
    const std::lock_guard lock(mutex_);
    if (!honours_condition_) honours_condition_ = Probe(io::Parent(path));
    if (*honours_condition_) return key;
    throw Error(codes::kUnsupported,
                fmt::format("cannot write {}: the store ignores the condition If-None-Match, so "
                            "one commit could overwrite another",
                            path),
                "use a store, or a release of it, that has conditional writes");
  }

  // The probe is written in the folder of the first file, since write access may be limited to that
  // folder.
  bool Probe(std::string_view folder) {
    const std::string path = io::Join(folder, fmt::format(".probe-{}.tmp", NewUuid()));
    const std::string key = KeyOf(path);
    const auto create = [&] {
      return bucket_->retry("write in", folder,
                            [&] { return writable_->PutIfAbsent(key, "probe", "probe"); });
    };
    create();
    const bool refused = !create();
    io::BestEffort([&] { bucket_->retry("delete", path, [&] { writable_->Delete(key); }); });
    return refused;
  }

  std::shared_ptr<Bucket> bucket_;
  // Null if the bucket is for reading only.
  std::shared_ptr<WritableBucket> writable_;
  std::mutex mutex_;
  std::optional<bool> honours_condition_;
};

}  // namespace

std::unique_ptr<FileSystem> NewObjectStore(std::shared_ptr<Bucket> bucket) {
  return std::make_unique<ObjectStore>(std::move(bucket));
}

}  // namespace lakepact::cloud
