#include "lake/write/trial_file_system.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/ids.h"
#include "support/io/path.h"
#include "support/io/spill_file.h"

namespace lakepact::table {

class TrialFileSystem::HeldFile final : public InputFile {
 public:
  explicit HeldFile(std::shared_ptr<io::SpillFile> spill) : spill_(std::move(spill)) {}

  void Append(std::string_view bytes) {
    if (bytes.empty()) return;
    pieces_[size_] = spill_->Append(std::as_bytes(std::span(bytes)));
    size_ += std::ssize(bytes);
  }

  FileInfo InfoAs(std::string_view path) const {
    return {.path = std::string(path), .size = size_, .modified_ms = created_ms_};
  }

  int64_t size() const override { return size_; }

  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    size_t done = 0;
    while (done < out.size() && offset < size_) {
      const auto next = pieces_.upper_bound(offset);
      const auto [start, place] = *std::prev(next);
      const int64_t end = next == pieces_.end() ? size_ : next->first;
      const auto part = out.subspan(done, std::min<size_t>(out.size() - done, end - offset));
      spill_->Read(place + offset - start, std::as_writable_bytes(part));
      done += part.size();
      offset += std::ssize(part);
    }
    return done;
  }

 private:
  std::shared_ptr<io::SpillFile> spill_;
  // Where each piece lies in the spill file, by its offset in this one.
  std::map<int64_t, int64_t> pieces_;
  int64_t size_ = 0;
  int64_t created_ms_ = NowMillis();
};

class TrialFileSystem::HeldOutput final : public OutputFile {
 public:
  HeldOutput(TrialFileSystem& fs, std::string_view path)
      : fs_(fs), path_(io::Absolute(path)), file_(std::make_shared<HeldFile>(fs.spill_)) {}

  void Write(std::string_view bytes) override { file_->Append(bytes); }

  void Close() override {
    const std::scoped_lock lock(fs_.mutex_);
    fs_.changed_[path_] = file_;
  }

 private:
  TrialFileSystem& fs_;
  std::string path_;
  std::shared_ptr<HeldFile> file_;
};

std::optional<FileInfo> TrialFileSystem::Stat(std::string_view path) {
  if (pretends_) {
    const std::scoped_lock lock(mutex_);
    const std::string absolute = io::Absolute(path);
    if (const auto held = changed_.find(absolute); held != changed_.end()) {
      return held->second ? std::optional(held->second->InfoAs(path)) : std::nullopt;
    }
    const std::string folder = io::Join(absolute, "");
    for (auto held = changed_.lower_bound(folder);
         held != changed_.end() && held->first.starts_with(folder); ++held) {
      if (held->second) return FileInfo{.path = std::string(path), .is_directory = true};
    }
  }
  return base_.Stat(path);
}

std::map<std::string, std::optional<FileInfo>> TrialFileSystem::ChangesIn(
    std::string_view directory) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::optional<FileInfo>> changes;
  const std::string folder = io::Join(io::Absolute(directory), "");
  for (auto held = changed_.lower_bound(folder);
       held != changed_.end() && held->first.starts_with(folder); ++held) {
    const size_t slash = held->first.find('/', folder.size());
    const std::string name = held->first.substr(0, slash).substr(folder.size());
    const std::string path = io::Join(directory, name);
    if (slash == std::string::npos) {
      changes[name] = held->second ? std::optional(held->second->InfoAs(path)) : std::nullopt;
    } else if (held->second) {
      changes[name] = FileInfo{.path = path, .is_directory = true};
    }
  }
  return changes;
}

std::vector<FileInfo> TrialFileSystem::WithChanges(std::vector<FileInfo> files,
                                                   std::string_view directory,
                                                   std::string_view start) {
  const auto changes = ChangesIn(directory);
  if (changes.empty()) return files;
  std::erase_if(files, [&](const FileInfo& file) {
    return changes.contains(std::string(io::BaseName(file.path)));
  });
  for (const auto& [name, file] : changes) {
    if (file && name.starts_with(start)) files.push_back(*file);
  }
  std::ranges::sort(files, {}, &FileInfo::path);
  return files;
}

std::vector<FileInfo> TrialFileSystem::List(std::string_view directory) {
  return WithChanges(base_.List(directory), directory, "");
}

std::vector<FileInfo> TrialFileSystem::ListStartingWith(std::string_view directory,
                                                        std::string_view start) {
  return WithChanges(base_.ListStartingWith(directory, start), directory, start);
}

std::vector<std::string> TrialFileSystem::ListNames(std::string_view directory) {
  std::vector<std::string> names = base_.ListNames(directory);
  const auto changes = ChangesIn(directory);
  if (changes.empty()) return names;
  std::erase_if(names, [&](const std::string& name) { return changes.contains(name); });
  for (const auto& [name, file] : changes) {
    if (file) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::unique_ptr<InputFile> TrialFileSystem::Open(std::string_view path) {
  if (pretends_) {
    const std::scoped_lock lock(mutex_);
    if (const auto held = changed_.find(io::Absolute(path)); held != changed_.end()) {
      if (!held->second) throw Error(codes::kNotFound, held->first + " does not exist");
      return std::make_unique<HeldFile>(*held->second);
    }
  }
  return base_.Open(path);
}

std::unique_ptr<OutputFile> TrialFileSystem::Create(std::string_view path) {
  NoteWrite(path);
  if (!pretends_) return base_.Create(path);
  const std::scoped_lock lock(mutex_);
  if (!spill_) spill_ = std::make_shared<io::SpillFile>();
  return std::make_unique<HeldOutput>(*this, path);
}

void TrialFileSystem::Put(std::string_view path, std::string_view bytes) {
  if (pretends_) return WriteNew(path, bytes);
  NoteWrite(path);
  base_.Put(path, bytes);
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
  if (Stat(path)) return;
  const std::scoped_lock lock(mutex_);
  created_.insert(io::Absolute(path));
}

}  // namespace lakepact::table
