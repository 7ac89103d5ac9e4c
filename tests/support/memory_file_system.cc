#include "support/memory_file_system.h"

#include <set>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/io/path.h"

namespace lakepact::testing {
namespace {

class Input final : public InputFile {
 public:
  explicit Input(std::string bytes) : bytes_(std::move(bytes)) {}
  int64_t size() const override { return std::ssize(bytes_); }
  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return offset < size() ? bytes_.copy(out.data(), out.size(), offset) : 0;
  }

 private:
  std::string bytes_;
};

class Output final : public OutputFile {
 public:
  Output(FileSystem& fs, std::string_view path) : fs_(fs), path_(path) {}
  void Write(std::string_view bytes) override { bytes_ += bytes; }
  void Close() override { fs_.Put(path_, bytes_); }

 private:
  FileSystem& fs_;
  std::string path_;
  std::string bytes_;
};

}  // namespace

std::optional<FileInfo> MemoryFileSystem::Stat(std::string_view path) {
  FileInfo info{.path = std::string(path), .is_directory = path == "/" || !ListNames(path).empty()};
  if (info.is_directory) return info;
  const std::lock_guard lock(mutex_);
  const auto file = files_.find(info.path);
  if (file == files_.end()) return std::nullopt;
  info.size = std::ssize(file->second);
  return info;
}

std::vector<FileInfo> MemoryFileSystem::List(std::string_view directory) {
  std::vector<FileInfo> entries;
  for (const std::string& name : ListNames(directory)) {
    if (auto info = Stat(io::Join(directory, name))) entries.push_back(std::move(*info));
  }
  return entries;
}

std::vector<std::string> MemoryFileSystem::ListNames(std::string_view directory) {
  const std::string prefix = io::Join(directory, "");
  const std::lock_guard lock(mutex_);
  std::set<std::string> names;
  for (auto file = files_.lower_bound(prefix);
       file != files_.end() && file->first.starts_with(prefix); ++file) {
    const std::string rest = file->first.substr(prefix.size());
    names.insert(rest.substr(0, rest.find('/')));
  }
  return {names.begin(), names.end()};
}

std::unique_ptr<InputFile> MemoryFileSystem::Open(std::string_view path) {
  const std::lock_guard lock(mutex_);
  const auto file = files_.find(std::string(path));
  if (file == files_.end()) throw Error(codes::kNotFound, std::string(path) + " does not exist");
  return std::make_unique<Input>(file->second);
}

std::unique_ptr<OutputFile> MemoryFileSystem::Create(std::string_view path) {
  return std::make_unique<Output>(*this, path);
}

void MemoryFileSystem::Put(std::string_view path, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  files_[std::string(path)] = bytes;
}

bool MemoryFileSystem::PutIfAbsent(std::string_view path, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  return files_.emplace(path, bytes).second;
}

void MemoryFileSystem::Delete(std::string_view path) {
  const std::lock_guard lock(mutex_);
  files_.erase(std::string(path));
}

}  // namespace lakepact::testing
