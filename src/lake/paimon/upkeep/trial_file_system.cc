#include "lake/paimon/upkeep/trial_file_system.h"

#include <algorithm>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

class HeldInput final : public InputFile {
 public:
  explicit HeldInput(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}
  int64_t size() const override { return std::ssize(*bytes_); }
  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return offset < size() ? bytes_->copy(out.data(), out.size(), offset) : 0;
  }

 private:
  std::shared_ptr<const std::string> bytes_;
};

class HeldOutput final : public OutputFile {
 public:
  HeldOutput(FileSystem& fs, std::string_view path) : fs_(fs), path_(path) {}
  void Write(std::string_view bytes) override { bytes_ += bytes; }
  void Close() override { fs_.Put(path_, bytes_); }

 private:
  FileSystem& fs_;
  std::string path_;
  std::string bytes_;
};

}  // namespace

std::optional<FileInfo> TrialFileSystem::Stat(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  const auto held = changed_.find(io::Absolute(path));
  if (held == changed_.end()) return base_.Stat(path);
  if (!held->second) return std::nullopt;
  return FileInfo{
      .path = std::string(path), .size = std::ssize(*held->second), .modified_ms = NowMillis()};
}

std::vector<FileInfo> TrialFileSystem::List(std::string_view directory) {
  const std::scoped_lock lock(mutex_);
  std::vector<FileInfo> files = base_.List(directory);
  if (changed_.empty()) return files;
  std::erase_if(files,
                [&](const auto& file) { return changed_.contains(io::Absolute(file.path)); });
  const std::string folder = io::Absolute(directory);
  for (auto held = changed_.lower_bound(folder);
       held != changed_.end() && held->first.starts_with(folder); ++held) {
    if (!held->second || io::Parent(held->first) != folder) continue;
    files.push_back(Stat(io::Join(directory, io::BaseName(held->first))).value());
  }
  std::ranges::sort(files, {}, &FileInfo::path);
  return files;
}

std::vector<std::string> TrialFileSystem::ListNames(std::string_view directory) {
  if (!pretends_) return base_.ListNames(directory);
  std::vector<std::string> names;
  for (const FileInfo& file : List(directory)) names.emplace_back(io::BaseName(file.path));
  return names;
}

std::unique_ptr<InputFile> TrialFileSystem::Open(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  const auto held = changed_.find(io::Absolute(path));
  if (held == changed_.end()) return base_.Open(path);
  if (!held->second) throw Error(codes::kNotFound, held->first + " does not exist");
  return std::make_unique<HeldInput>(held->second);
}

std::unique_ptr<OutputFile> TrialFileSystem::Create(std::string_view path) {
  if (pretends_) return std::make_unique<HeldOutput>(*this, path);
  NoteWrite(path);
  return base_.Create(path);
}

void TrialFileSystem::Put(std::string_view path, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  NoteWrite(path);
  if (!pretends_) return base_.Put(path, bytes);
  changed_[io::Absolute(path)] = std::make_shared<const std::string>(bytes);
}

bool TrialFileSystem::PutIfAbsent(std::string_view path, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  NoteWrite(path);
  if (!pretends_) return base_.PutIfAbsent(path, bytes);
  if (Stat(path)) return false;
  Put(path, bytes);
  return true;
}

void TrialFileSystem::Delete(std::string_view path) {
  const std::optional<FileInfo> file = Stat(path);
  if (!pretends_) base_.Delete(path);
  if (!file || file->is_directory) return;
  const std::scoped_lock lock(mutex_);
  const std::string absolute = io::Absolute(path);
  if (pretends_) changed_[absolute] = nullptr;
  if (!created_.contains(absolute)) deleted_[absolute] = file->size;
}

void TrialFileSystem::NoteWrite(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  if (!Stat(path)) created_.insert(io::Absolute(path));
}

}  // namespace lakepact::upkeep
