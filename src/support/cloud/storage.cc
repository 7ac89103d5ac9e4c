#include "support/cloud/storage.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <tuple>

#include "support/cloud/aws_sdk.h"
#include "support/cloud/object_store.h"
#include "support/io/path.h"

namespace lakepact::cloud {
namespace {

std::shared_ptr<Bucket> OpenBucket(const Address& address) {
  if (address.cloud == Address::Cloud::kS3) return OpenS3(address);
  if (address.cloud == Address::Cloud::kAzure) return OpenAzure(address);
  return OpenGoogle(address);
}

class Dispatcher final : public FileSystem {
 public:
  std::optional<FileInfo> Stat(std::string_view path) override { return For(path).Stat(path); }
  std::vector<FileInfo> List(std::string_view directory) override {
    return For(directory).List(directory);
  }
  std::vector<std::string> ListNames(std::string_view directory) override {
    return For(directory).ListNames(directory);
  }
  std::vector<FileInfo> ListStartingWith(std::string_view directory,
                                         std::string_view start) override {
    return For(directory).ListStartingWith(directory, start);
  }
  std::unique_ptr<InputFile> Open(std::string_view path) override { return For(path).Open(path); }
  std::unique_ptr<OutputFile> Create(std::string_view path) override {
    return For(path).Create(path);
  }
  void Put(std::string_view path, std::string_view bytes) override { For(path).Put(path, bytes); }
  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    return For(path).PutIfAbsent(path, bytes);
  }
  void Delete(std::string_view path) override { For(path).Delete(path); }

  void Close() {
    const std::lock_guard lock(mutex_);
    stores_.clear();
  }

 private:
  FileSystem& For(std::string_view path) {
    if (io::RemoteScheme(path).empty()) return LocalFileSystem();
    const Address address = Address::Parse(path);
    const std::lock_guard lock(mutex_);
    std::unique_ptr<FileSystem>& store = stores_[{address.cloud, address.host, address.bucket}];
    if (!store) store = NewObjectStore(OpenBucket(address));
    return *store;
  }

  std::mutex mutex_;
  std::map<std::tuple<Address::Cloud, std::string, std::string>, std::unique_ptr<FileSystem>>
      stores_;
};

// Never destroyed: at exit, the SDKs' own static objects may have gone before it.
Dispatcher& Instance() {
  static auto* const instance = new Dispatcher();
  return *instance;
}

}  // namespace

FileSystem& Storage() { return Instance(); }

void ShutDown() {
  Instance().Close();
  StopAws();
}

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace lakepact::cloud
